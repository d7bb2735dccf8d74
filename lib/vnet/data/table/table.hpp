#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/column_kind.hpp"
#include "vnet/core/image_shape.hpp"
#include "vnet/core/row_list.hpp"
#include "vnet/data/table/cells.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/list.hpp"

namespace vnet {

inline constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

/// A segment is a column by which scores are broken down. Typing leaves its cells as they are.
/// Only a schema has an exposure, which a table holds as a feature.
enum class Role : std::uint8_t { feature, target, weight, split, segment, exposure, left_out };
inline constexpr Names<Role, 7> role_names{
    {"feature", "target", "weight", "split", "segment", "exposure", "left_out"}};

struct Column {
  std::string name;
  std::size_t position = 0;  ///< In its file, from 0.
  Role role = Role::feature;
  std::optional<ColumnKind> kind{};  ///< Set beforehand to force it; always set after typing.
  Cells cells{};
  /// What each of the cells' texts stands for: NaN if missing, and else its number or date.
  std::vector<double> text_values{};
  SourceTypes types{};
  /// Set beforehand to how training wrote it. Inferring its kind sets it.
  Notation notation{};
  bool is_idle = false;  ///< No value of it has any effect, so one that cannot be read is a gap.
  bool is_free_text = false;
  /// Among numbers or dates, what each text says beyond its value: `<` or `>` for a bound, a unit
  /// that is not the column's, or the word for a gap. Empty if none says anything.
  std::vector<std::string> text_marks{};
  bool may_be_codes = false;  ///< Its numbers are also given to the network as categories.
  /// A column of lists has its list here, until typing replaces it by a column for each part.
  ListPart part{};
  Dictionary unknown_tags{};  ///< A first part counts each row that has a tag without a part here.

  /// Free text and lists are held as categories are, so their `kind` is theirs.
  void state_kind(ColumnKind stated) {
    is_free_text = stated == ColumnKind::text;
    kind = is_textual(stated) ? ColumnKind::category : stated;
    if (is_list(stated)) part.list = std::make_shared<List>(List{name, stated});
  }
  /// The kind of the feature that a typed column becomes.
  [[nodiscard]] ColumnKind feature_kind() const {
    return is_free_text ? ColumnKind::text : kind.value();
  }
  /// Its kind as a user would name it.
  [[nodiscard]] ColumnKind source_kind() const { return part ? part.list->kind : feature_kind(); }
  [[nodiscard]] bool holds_texts() const { return kind && is_textual(*kind); }

  /// Of a category; empty if it is missing.
  [[nodiscard]] std::string_view text(std::size_t row) const {
    return is_missing(row) ? "" : cells.texts()[cells[row].index()];
  }

  /// NaN if missing. Of a category, only that is meaningful.
  [[nodiscard]] double value(std::size_t row) const {
    const Cell cell = cells[row];
    return cell.is_text() ? text_values[cell.index()] : cells.number(cell);
  }
  /// Tells equal cells from different ones: a text is given as its index.
  [[nodiscard]] double value_or_code(std::size_t row) const {
    return holds_texts() ? cells[row].index() : value(row);
  }
  [[nodiscard]] bool is_missing(std::size_t row) const { return std::isnan(value(row)); }
  [[nodiscard]] std::size_t count_missing() const;
  [[nodiscard]] std::string_view mark(std::size_t row) const {
    const Cell cell = cells[row];
    return cell.is_text() && !text_marks.empty() ? text_marks[cell.index()] : std::string_view();
  }

  /// Calls `visit(index, text, uses)` for each text that is not known to be missing.
  template <class Visit>
  void for_each_present_text(const Visit& visit) const {
    for (std::size_t i = 0; i < cells.texts().size(); ++i) {
      if (is_present_text(i)) visit(i, cells.texts()[i], cells.texts().uses(i));
    }
  }
  template <class Predicate>
  [[nodiscard]] bool has_present_text(const Predicate& is) const {
    for (std::size_t i = 0; i < cells.texts().size(); ++i) {
      if (is_present_text(i) && is(cells.texts()[i])) return true;
    }
    return false;
  }
  [[nodiscard]] bool is_present_text(std::size_t index) const {
    return index >= text_values.size() || !std::isnan(text_values[index]);
  }

  /// All but its cells and what typing made of them.
  [[nodiscard]] Column outline() const {
    return {name,     position, role,         kind, {},           {},  types,
            notation, is_idle,  is_free_text, {},   may_be_codes, part};
  }
  /// Takes over what the source said about more rows of it.
  void adopt_types(const Column& more) {
    types |= more.types;
    if (!kind) kind = more.kind;
  }
};

[[nodiscard]] inline bool is_bound(std::string_view mark) {
  return mark.starts_with('<') || mark.starts_with('>');
}

/// How a table that holds only a sample of its file relates to that file.
struct Subsample {
  std::size_t file_rows = 0;
  std::vector<std::size_t> numbers{};  ///< Of each row in the file, from 0.
  std::vector<bool> is_drawn{};        ///< Else the row is there only to show a class.

  explicit operator bool() const { return file_rows > 0; }
};

/// What a reader states about its source, so that no later step has to know the format.
struct SourceTraits {
  std::string_view row_noun = "row";  ///< What messages count rows in.
  bool is_text = false;               ///< So it may lack its header, or have a footer.
  bool holds_images = false;          ///< Its columns are the points of one grid.
  char separator = 0;                 ///< Of text, which hints at its decimal mark.
  ImageShape image{};
};

/// Rows of a source: all of them, a sample, or one block.
struct Table {
  /// In a source of several files, a line is counted on by this much for each file before its own.
  static constexpr std::size_t lines_in_a_file = std::size_t{1} << 40;

  std::string source;  ///< The file's name, for messages.
  std::size_t rows = 0;
  SourceTraits traits{};
  std::vector<std::size_t> lines{};  ///< Of each row, from 1, counted in `traits.row_noun`.
  std::vector<Column> columns{};
  std::shared_ptr<Pixels> pixels{};  ///< If present, these stand in for the feature columns.
  std::shared_ptr<const std::vector<std::filesystem::path>> files{};  ///< If there are several.
  Subsample subsample{};

  [[nodiscard]] std::vector<const Column*> with_role(Role role) const;
  /// `line 7` or `sample 6`
  [[nodiscard]] std::string place_of(std::size_t row) const;
  /// `data.csv, line 7, column "age"`
  [[nodiscard]] std::string place_of(std::size_t row, const Column& column) const;
};

/// At most so many of the rows, from all over the list.
[[nodiscard]] RowList even_sample(const RowList& rows, std::size_t most);

/// A pass over a small table is done before a thread has started.
[[nodiscard]] constexpr std::size_t threads_for_cells(std::size_t threads, std::size_t cells) {
  constexpr std::size_t cells_worth_threads = 100'000;
  return cells < cells_worth_threads ? 1 : threads;
}

/// Whether dividing a byte by this in float gives what dividing in double and rounding does.
[[nodiscard]] constexpr bool suits_bytes(double divisor) {
  return divisor >= 1e-6 && divisor <= 1e6 && static_cast<float>(divisor) == divisor;
}

/// One text for all spellings of a category: `Male` and `male`, `1` and `1.0`, two Unicode forms.
/// `3.1` and `3.10` are two.
[[nodiscard]] std::string category_key(std::string_view text, bool case_sensitive);

/// The spelling of a category that a model keeps.
[[nodiscard]] std::string category_spelling(std::string_view text);

}  // namespace vnet
