#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// What the caller knows about a table, which settles most doubts about its layout.
struct Expected {
  std::vector<std::string> names{};   ///< That a header would hold.
  std::size_t needed = 0;             ///< So many of the first names are a model's features.
  std::vector<std::size_t> widths{};  ///< That a file without a header may have, best first.
  /// Whether each row is wanted as soon as it has come, and the columns that are copied from it.
  bool is_streamed = false;
  std::vector<std::string> copied{};
  /// Further names and patterns that the user gave, which make columns where that is in doubt.
  std::vector<std::string> requested{};
  std::vector<double> gap_shares{};      ///< In training, of the needed names; or empty.
  std::vector<std::string> positions{};  ///< They name the features of a model that has no names.
  bool is_served = false;  ///< Whether each line is a request that gets its own answer or error.
};

/// Some neighbouring columns that come from one array.
struct ArrayColumns {
  static constexpr const char* unnamed = "input";

  std::string name;
  std::size_t first = 0, count = 0;
};

/// The columns that a source offers.
struct Heading {
  std::string source;
  std::vector<std::string> names{};
  SourceTraits traits{};
  bool has_lone_lines = false;  ///< Each line is a row by itself, so its blocks can be taken apart.
  bool is_named = false;        ///< Else the names are "1", "2", ...
  std::vector<std::string> repeated{};
  bool holds_bytes = false;  ///< Images of unsigned bytes, which `Selection::pixels` keeps so.
  std::size_t labels = 0;  ///< Of images or arrays: how many of the last columns are their labels.
  std::string labels_name{};  ///< By which those can be named together.
  std::vector<ArrayColumns> arrays{};
};

/// Whether a source is read into memory, or only a sample of it whose size fits the memory limit.
enum class Extent : std::uint8_t { whole, sample };

/// What becomes of an empty row of full width.
enum class EmptyRows : std::uint8_t { skip, keep };

/// The columns to read; all others are skipped unread.
struct Selection {
  std::vector<Column> columns;        ///< Without cells.
  bool pixels = false;                ///< All image columns, as `Table::pixels`.
  std::vector<std::size_t> copied{};  ///< Positions whose text is wanted as it stands.
  EmptyRows empty_rows = EmptyRows::skip;
  Extent extent = Extent::whole;  ///< For `read_table`.
};

/// A run of rows on its way from a source to columns. It keeps its buffers from one to the next.
struct Block {
  Table table;
  std::vector<std::string> copied;  ///< Row by row.
  bool is_last = false;
  bool is_awaited = false;  ///< A pipe's writer has paused after it.
  std::string buffer;       ///< For the reader's own use.
  /// Fills `table` and `copied`, on any thread. A reader that has done so itself leaves it empty.
  std::function<void()> parse = [] {};

  /// Only of JSON Lines: passes on a block for each of its lines, not yet parsed.
  std::function<void(const std::function<void(Block&)>&)> for_each_line{};

  /// Leaves the selection's columns, without cells.
  void reset(const Heading& heading, const Selection& selection);

  /// From the texts of all of a source's columns.
  void add_row(std::span<const std::string_view> cells, std::size_t line,
               const Selection& selection) {
    for (Column& column : table.columns) {
      if (column.holds_texts()) {
        column.cells.push_text(cells[column.position]);
      } else {
        column.cells.push(cells[column.position]);
      }
    }
    for (const std::size_t position : selection.copied) copied.emplace_back(cells[position]);
    table.lines.push_back(line);
    ++table.rows;
  }
};

/// Yields a source's column names and then its cells, a block at a time.
class TableReader {
 public:
  explicit TableReader(Heading heading = {}) : heading_(std::move(heading)) {}
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  virtual ~TableReader() = default;

  [[nodiscard]] const Heading& heading() const { return heading_; }

  /// The part of reading that must happen in order; `Block::parse` does the rest. The block and the
  /// selection must stay where they are until then. Returns false at the end.
  virtual bool take(const Selection& selection, Block& block) = 0;

  /// The share of the source that has been taken, if its size is known.
  [[nodiscard]] virtual std::optional<double> progress() const { return std::nullopt; }
  /// Asks for all rows in one block, where that saves a copy.
  virtual void take_at_once(const Selection& /*selection*/) {}

 protected:
  Heading heading_;
};

/// The reader that suits a source. This is the only place that tells the formats apart.
[[nodiscard]] std::unique_ptr<TableReader> open_table(const Source& source, const Dialect& dialect,
                                                      const Expected& expected, Notes& notes);

/// All of a reader's rows, or a sample of them, as one table that is not yet typed.
[[nodiscard]] Table read_table(TableReader& reader, const Selection& selection,
                               std::size_t threads);

/// Says that these columns are left out, if there are any.
void note_nested(const std::string& source, const std::vector<std::string>& names, Notes& notes);

/// Refuses a typed table with no rows, or whose last row is the sum of the others.
void check_rows(const Table& table, const Dialect& dialect);

[[nodiscard]] Error no_rows(const std::string& source);
/// `sign` says what gives it away.
[[nodiscard]] Error footer_error(const std::string& source, std::size_t line,
                                 const std::string& sign);

}  // namespace vnet
