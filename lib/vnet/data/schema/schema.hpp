#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// Who decided what a column is: the config, the types of its source, or a rule.
enum class Origin : std::uint8_t { user, source, inferred };
inline constexpr Names<Origin, 3> origin_names{{"user", "source", "inferred"}};

/// How firmly a config asks for a column. A pattern does not name one.
enum class Naming : std::uint8_t { unnamed, in_full, as_a_feature };

/// What all keys of a config together say about one column.
struct Statement : ColumnEntry {
  std::string_view key{};  ///< The key that leaves the column out, or else settles its kind.
  Naming naming = Naming::unnamed;
  bool is_key = false;          ///< Whether `data.keys` names it.
  bool is_constrained = false;  ///< Whether `data.monotone` or `data.exposure` needs its numbers.
};

/// What one column of a training file is, and why.
struct ColumnSpec {
  std::string name;
  std::optional<ColumnKind> kind{};  ///< An ignored column is not read, so it has none.
  Role role = Role::feature;
  Origin origin = Origin::inferred;
  std::string reason{};
  /// Whether the model takes it. An exposure is an input, and so may the column of the split be.
  bool is_input = true;
  bool is_by_rule = false;  ///< Whether a rule has said more than its cells and the config do.
  bool also_codes = false;  ///< Whether its numbers are given as categories too.
  Notation notation{};
  std::string date_format{};  ///< It is empty unless a rule has found one.
  Statement stated{};
  std::string array{};  ///< If it is an element of an array that is one vector, this names that.

  [[nodiscard]] std::string kind_name() const { return kind ? column_kind_names(*kind) : "ignore"; }
  /// Whether the model has no use for it, except perhaps to split the rows.
  [[nodiscard]] bool is_unused() const {
    return !is_input && (role == Role::left_out || role == Role::split);
  }
  void decide(Origin by, std::string_view why) {
    origin = by;
    reason = why;
  }
};

/// All that is decided about a training file's columns before anything is fitted to them.
struct Schema {
  std::vector<ColumnSpec> columns{};  ///< In the file's order.
  SplitSpec split{};
  bool flags_marks = false;  ///< Whether bounds and words for gaps get inputs by default.
};

/// The columns as users are shown them, with one entry for all the elements of an array.
[[nodiscard]] std::vector<ColumnSpec> shown_columns(const Schema& schema);

/// Adds a schema to a config, which then reads its file alike and has nothing left to infer.
[[nodiscard]] DataSpec with_schema(DataSpec data, const Schema& schema);

}  // namespace vnet
