#include "vnet/spec/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <set>
#include <sstream>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

std::string line_and_column(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.find_last_of('\n') + 1);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     code_points(line) + 1);
}

std::string syntax_hint(std::string_view text, std::size_t offset, std::string_view reason) {
  const std::string_view before = trim(text.substr(0, offset));
  const std::string_view rest = text.substr(std::min(offset, text.size()));
  if (reason.find("backslash") != std::string_view::npos ||
      reason.find("\\u") != std::string_view::npos) {
    return "write a Windows path with forward slashes, or double each backslash";
  }
  if (before.ends_with(',') && (rest.starts_with('}') || rest.starts_with(']'))) {
    return "remove the comma after the last entry";
  }
  if (rest.starts_with('\'') || rest.starts_with("“") || rest.starts_with("”")) {
    return "put names and text in straight double quotes";
  }
  if (rest.starts_with('#')) return "start a comment with //";
  if (rest.starts_with('`')) return "remove the Markdown fence around the JSON";
  return "look there for a missing comma, quote or bracket; true, false and null are lower-case";
}

// A first pass that builds nothing, so that hostile nesting costs no memory or stack.
class Checker final : public nlohmann::json_sax<Json> {
 public:
  explicit Checker(std::string_view text) : text_(text) {}

  // Calls `found` as the value at these steps starts, and ends the pass there.
  void look_for(const JsonSteps& steps, std::function<void()> found) {
    wanted_ = &steps;
    found_ = std::move(found);
  }

  bool null() override { return enter_value(); }
  bool boolean(bool /*value*/) override { return enter_value(); }
  bool number_integer(number_integer_t /*value*/) override { return enter_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return enter_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
    return enter_value();
  }
  bool string(string_t& /*value*/) override { return enter_value(); }
  bool binary(binary_t& /*value*/) override { return enter_value(); }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    if (!level.keys.insert(name).second) {
      const auto parent = std::find_if(levels_.rbegin() + 1, levels_.rend(),
                                       [](const Level& outer) { return !outer.last_key.empty(); });
      throw Error(Failure::usage,
                  fmt::format("the key {} is given twice{}", quote(name),
                              parent == levels_.rend() ? "" : " under " + quote(parent->last_key)),
                  "remove one of them");
    }
    if (level.keys.size() > limits::json_keys_per_object) {
      throw Error(Failure::usage,
                  "an object has more than " + counted(limits::json_keys_per_object, "key"),
                  "use a * pattern for many columns");
    }
    level.last_key = name;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::detail::exception& error) override {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    if (const auto dash = reason.find(" - "); dash != std::string_view::npos) {
      reason.remove_prefix(dash + 3);
    }
    reason = reason.substr(0, reason.find("; last read"));
    const std::size_t offset = std::max<std::size_t>(position, 1) - 1;
    throw Error(Failure::usage,
                fmt::format("{}: {}", line_and_column(text_, offset), shortened(reason, 120)),
                syntax_hint(text_, offset, reason));
  }

 private:
  struct Level {
    std::set<std::string> keys;
    std::string last_key;
    std::size_t values = 0;

    [[nodiscard]] bool is_at(const std::string& step) const {
      return keys.empty() ? std::to_string(values - 1) == step : last_key == step;
    }
  };

  bool enter_value() {
    if (!levels_.empty()) ++levels_.back().values;
    if (wanted_ == nullptr || !std::ranges::equal(levels_, *wanted_, &Level::is_at)) return true;
    found_();
    return false;
  }

  bool open() {
    if (!enter_value()) return false;
    if (levels_.size() == limits::json_depth) {
      throw Error(Failure::usage,
                  fmt::format("brackets are nested more than {} deep", limits::json_depth),
                  "nest less deeply");
    }
    levels_.emplace_back();
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  std::string_view text_;
  std::vector<Level> levels_;
  const JsonSteps* wanted_ = nullptr;
  std::function<void()> found_;
};

std::string laid_out(const Json& value, std::size_t indent, std::size_t column) {
  constexpr std::size_t line_width = 100;
  if (!value.is_structured() || value.empty()) return compact_json(value);
  std::vector<std::string> entries;
  for (const auto& [key, item] : value.items()) {
    const std::string label = value.is_object() ? compact_json(key) + ": " : "";
    entries.push_back(label + laid_out(item, indent + 2, indent + 2 + label.size()));
  }
  const std::string_view brackets = value.is_object() ? "{}" : "[]";
  std::string flat = brackets[0] + join(entries, ", ") + brackets[1];
  if (indent > 0 && column + flat.size() < line_width && flat.find('\n') == std::string::npos) {
    return flat;
  }
  const std::string margin(indent, ' ');
  return fmt::format("{}\n{}  {}\n{}{}", brackets[0], margin, join(entries, ",\n  " + margin),
                     margin, brackets[1]);
}

}  // namespace

Json parse_json(std::string_view text) {
  if (const auto offset = find_invalid_utf8(text)) {
    throw Error(Failure::usage, line_and_column(text, *offset) + ": this is not UTF-8 text",
                "save the file as UTF-8");
  }
  Checker checker(text);
  Json::sax_parse(text, &checker, Json::input_format_t::json, true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
}

std::size_t line_of_value(const std::string& text, const JsonSteps& steps) {
  std::istringstream stream(text);
  std::size_t line = 0;
  Checker checker(text);
  checker.look_for(steps, [&] {
    // The last character read may be the line break after a number.
    const std::streamoff read = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    line = 1 + static_cast<std::size_t>(std::count(text.begin(), text.begin() + (read - 1), '\n'));
  });
  Json::sax_parse(stream, &checker, Json::input_format_t::json, true, /*ignore_comments=*/true);
  return line;
}

void append_key(Json& object, std::string key, Json value) {
  if (object.is_null()) object = Json::object();
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

std::string compact_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string readable_json(const Json& value) { return laid_out(value, 0, 0); }

std::string set_flag(std::string_view path, const Json& value) {
  std::string word;
  // JSON's own escape spares the shell's.
  for (const char c : fmt::format("{}={}", path, compact_json(value)))
    word += c == '\'' ? R"(\u0027)" : std::string(1, c);
  return word.find_first_of("\"[{ ") == std::string::npos ? "--set " + word
                                                          : "--set '" + word + "'";
}

}  // namespace vnet
