#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/schema/schema.hpp"

// The part of a schema that a config states.
namespace vnet {

/// The features that `data.monotone` and `data.exposure` name, by their positions in the file.
struct Constraints {
  std::map<std::size_t, Monotone> directions{};
  std::optional<std::size_t> exposure{};
};

struct StatedSchema {
  Schema schema;  ///< A column has a kind only if the config gives it one.
  Selection selection{};
  Constraints constraints{};
};

/// Has one statement for each column. A full name outranks a pattern, and keys of equal rank that
/// disagree are refused.
[[nodiscard]] std::vector<Statement> statements_in(const DataSpec& data, const Heading& heading);

[[nodiscard]] ColumnSpec stated_column(const std::string& name, const Statement& statement);
[[nodiscard]] StatedSchema stated_schema(const DataSpec& data, const Heading& heading);

/// Every name and pattern by which the config mentions a column other than the target.
[[nodiscard]] std::vector<std::string> mentioned_columns(const DataSpec& data);

}  // namespace vnet
