#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace vnet {

/// Keeps keys in the order written, which is the order that people read.
using Json = nlohmann::ordered_json;

/// JSON as people type it, with comments and a byte-order mark. A syntax error gives its line and
/// column. A repeated key and nesting past the limit are errors too.
[[nodiscard]] Json parse_json(std::string_view text);

/// The keys and the positions in lists that lead to a value.
using JsonSteps = std::vector<std::string>;

/// The line, from 1, on which that value starts in a text that `parse_json` takes, or else 0.
[[nodiscard]] std::size_t line_of_value(const std::string& text, const JsonSteps& steps);

/// Adds a key that the object does not have yet. `object[key]` would search all of its keys first.
void append_key(Json& object, std::string key, Json value);

/// On one line. Bytes that are not UTF-8, as in some paths, are replaced.
[[nodiscard]] std::string compact_json(const Json& value);

/// For people: indented, with whatever fits kept on one line.
[[nodiscard]] std::string readable_json(const Json& value);

/// `--set path=value` for a hint, quoted so that a shell passes it on as it is.
[[nodiscard]] std::string set_flag(std::string_view path, const Json& value);

}  // namespace vnet
