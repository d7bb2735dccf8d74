#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vnet/core/column_kind.hpp"
#include "vnet/core/columns.hpp"
#include "vnet/core/direction.hpp"
#include "vnet/core/names.hpp"
#include "vnet/core/system/file.hpp"

// The `data` section of a config. docs/config.md explains each key.
namespace vnet {

enum class Task : std::uint8_t { classification, regression, reconstruction };
inline constexpr Names<Task, 3> task_names{{"classification", "regression", "reconstruction"}};

/// Files or patterns for them, images with their labels, or columns in memory. The file "-" is
/// standard input.
struct Source {
  std::filesystem::path file;
  std::filesystem::path labels{};
  std::vector<std::filesystem::path> more_files{};  ///< With the same columns.
  const DataColumns* columns = nullptr;  ///< In place of files. They must outlive the reading.

  /// Whether it can be read only once.
  [[nodiscard]] bool is_pipe() const {
    return file == "-" || os::is_special(file) || os::is_special(labels);
  }
};

/// Held-out rows: their own file, a share of the training file, or none.
struct Holdout {
  std::optional<Source> source;
  double share = 0;

  std::string from{};  ///< The first time of a share of the latest rows. A run works out `share`.

  [[nodiscard]] bool is_dated() const { return !from.empty(); }
  [[nodiscard]] bool is_share() const { return share > 0 || is_dated(); }
  explicit operator bool() const { return source || is_share(); }
};

struct SplitSpec {
  enum class By : std::uint8_t { chance, time, group, id };
  static constexpr Names<By, 4> names{{"random", "time", "group", "id"}};

  By by = By::chance;
  std::string column;
  bool is_automatic =
      true;  ///< At random, unless the rows show that they must go by group or by time.
  std::string finer_column{};  ///< A time may go on in a second column, as a year does in a month.

  [[nodiscard]] std::vector<std::string> columns() const {
    if (by == By::chance) return {};
    return finer_column.empty() ? std::vector{column} : std::vector{column, finer_column};
  }
  /// Whether the column's texts say which rows belong together.
  [[nodiscard]] bool has_keys() const { return by == By::group || by == By::id; }
  [[nodiscard]] bool assigns_like(const SplitSpec& other) const {
    return by == other.by && columns() == other.columns();
  }
};

struct Scale {
  enum class Kind : std::uint8_t { standard, robust, soft, minmax, none, divide, stated };

  Kind kind = Kind::standard;
  double divisor = 1;
  /// Those that are stated: one for all columns of numbers, or one for each.
  std::vector<double> means{}, deviations{};

  /// Whether it pays no heed to the rows.
  [[nodiscard]] bool is_fixed() const {
    return kind == Kind::none || kind == Kind::divide || kind == Kind::stated;
  }
  bool operator==(const Scale&) const = default;
};
inline constexpr Names<Scale::Kind, 5> scale_names{
    {"standard", "robust", "soft", "minmax", "none"}};

/// Values by column name or pattern.
template <class Value>
using ByColumn = std::vector<std::pair<std::string, Value>>;

/// The order of a date's year, month and day.
enum class DateOrder : std::uint8_t { ymd, dmy, mdy };
inline constexpr Names<DateOrder, 3> date_order_names{{"ymd", "dmy", "mdy"}};

/// An entry of `data.columns`. Its `missing` and its `date_format` go to the `CellRules`, which a
/// model keeps.
struct ColumnEntry {
  std::optional<ColumnKind> kind{};
  bool is_ignored = false;
  std::optional<char> decimal{};
  std::optional<DateOrder> date_order{};
  bool also_codes = false;
  std::optional<bool> case_sensitive{};

  bool operator==(const ColumnEntry&) const = default;
};

enum class TextFormat : std::uint8_t { csv, jsonl };
inline constexpr Names<TextFormat, 2> text_format_names{{"csv", "jsonl"}};

/// How a file lays out its cells. Whatever is absent is worked out from the file. No model keeps
/// it.
struct Dialect {
  std::optional<char> separator{};  ///< A space stands for runs of spaces and tabs.
  std::optional<char> decimal{};
  std::optional<bool> header{};
  std::optional<std::size_t> skip_rows{};
  std::optional<std::size_t> skip_footer{};
  std::string encoding{};
  std::size_t header_rows = 1;  ///< The first names the columns.
  bool quotes = true;           ///< Else a quote is a character like any other.
  bool pad_rows = false;        ///< Whether a short row ends with gaps.
  std::optional<TextFormat> format{};
  std::optional<std::string> sheet{};  ///< Of a workbook: a name, or a number from 1.
};

/// What cells mean. A model keeps it.
struct CellRules {
  ByColumn<std::vector<std::string>> missing;
  ByColumn<std::string> date_format;
  bool case_sensitive = false;
};

/// A model's rules, with those replaced that a later run gives anew.
[[nodiscard]] inline CellRules with_overrides(CellRules stored, const CellRules& given) {
  if (!given.missing.empty()) stored.missing = given.missing;
  if (!given.date_format.empty()) stored.date_format = given.date_format;
  return stored;
}

/// Which categories are also given as statistics of the target.
struct StatisticsSpec {
  std::optional<bool> automatic{};
  std::vector<std::vector<std::string>> listed{};  ///< Each is one column, or two.

  explicit operator bool() const { return automatic == true || !listed.empty(); }
};

enum class TargetTransform : std::uint8_t { none, log, log1p };
inline constexpr Names<TargetTransform, 3> transform_names{{"none", "log", "log1p"}};

/// What a regression's predictions are kept within.
struct TargetRange {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();

  bool operator==(const TargetRange&) const = default;
};

struct DataSpec {
  std::optional<Source> train;
  Holdout validation;
  Holdout test;
  SplitSpec split;
  std::vector<std::string> target;
  std::optional<Task> task;
  ByColumn<ColumnEntry> columns;
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  std::vector<std::string> text;
  std::optional<bool> marks;
  std::optional<bool> calendar;
  std::optional<bool> unsquashed;
  std::vector<std::string> keys;
  std::optional<std::size_t> horizon;  ///< With 0, a series is learned without its past.
  StatisticsSpec statistics;
  std::optional<std::string> positive;
  std::optional<std::string> weight;
  std::optional<std::string> exposure;
  ByColumn<Monotone> monotone;
  std::optional<Scale> scale;
  TargetTransform target_transform = TargetTransform::none;
  TargetRange target_range;
  Dialect dialect;
  CellRules cells;
};

}  // namespace vnet
