#include "vnet/spec/config.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "vnet/core/files.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/spec/config_shape.hpp"

namespace vnet {
namespace {

Error not_an_object() {
  return {Failure::usage, "a config is one JSON object",
          R"(write {"data": {...}, "layers": [...]}; `vnet init` prints one to start from)"};
}

std::string rebased(const std::string& path, const Path& folder) {
  // In "data\train.csv", JSON reads \t as a tab and finds nothing wrong.
  if (printable(path) != path) {
    throw Error(Failure::usage, fmt::format("the path {} has a control character", quote(path)),
                "write a Windows path with forward slashes, or double each backslash");
  }
  // On Windows, a path to another machine would get the folder's drive.
  const bool stands_alone = path.empty() || path == "-" || Path(path).has_root_directory();
  return stands_alone ? path : portable_text(folder / path);
}

void rebase_paths(Json& json, const Shape& shape, const Path& folder) {
  if (json.is_object()) {
    for (const Field& field : shape.fields) {
      if (json.contains(field.key)) rebase_paths(json[field.key], field.shape, folder);
    }
  } else if (shape.path) {
    for (Json& entry : json) {  // a plain value is a list of one
      if (entry.is_string()) entry = rebased(entry.get<std::string>(), folder);
    }
  }
}

Json& member(Json& parent, std::string_view key, std::string_view path) {
  if (!parent.is_array()) {
    // "Adam" is short for {"type": "Adam"}; any other plain value gives way to the object.
    const bool is_type =
        parent.is_string() && !path.starts_with("data.") && !path.starts_with("train.");
    if (!parent.is_object()) parent = is_type ? Json{{"type", parent}} : Json::object();
    return parent[std::string(key)];
  }
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), index);
  if (error != std::errc{} || end != key.end() || index > parent.size()) {
    throw Error(Failure::usage,
                fmt::format("cannot set {}: {} is no position in a list of {}", path, quote(key),
                            counted(parent.size(), "entry")),
                "positions count from 0");
  }
  return parent[index];
}

Json& place_of(Json& document, std::string_view path) {
  if (std::cmp_greater_equal(std::ranges::count(path, '.'), limits::json_depth)) {
    throw Error(Failure::usage, "cannot set " + quote(path) + ": it is nested too deeply",
                "check the path");
  }
  // The keys of `search` are paths themselves.
  if (constexpr std::string_view search = "search."; path.starts_with(search))
    return member(member(document, "search", path), path.substr(search.size()), path);
  Json* place = &document;
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t dot = std::min(path.find('.', start), path.size());
    place = &member(*place, path.substr(start, dot - start), path);
    start = dot + 1;
  }
  return *place;
}

void fill_in(Json& given, const Json& defaults) {
  if (given.is_null()) given = defaults;
  if (!defaults.is_object()) return;
  if (given.is_string() && defaults.contains("type")) given = Json{{"type", given}};
  if (!given.is_object()) return;
  // The options of one optimizer or schedule are no defaults for another.
  if (defaults.contains("type") && given.value("type", Json()).is_string() &&
      !same_name(given["type"].get<std::string>(), defaults["type"].get<std::string>())) {
    return;
  }
  for (const auto& [key, value] : defaults.items()) fill_in(given[key], value);
}

// Null if there is none.
const Json* value_at(const Json& document, const JsonSteps& steps) {
  Json::json_pointer pointer;
  for (const std::string& step : steps) pointer /= step;
  return document.contains(pointer) ? &document[pointer] : nullptr;
}

}  // namespace

Config::Config() : Config(Json::object()) {}

Config::Config(Json document, std::string name)
    : document_(std::make_shared<const Json>(std::move(document))), name_(std::move(name)) {
  if (!document_->is_object()) throw not_an_object();
}

Config Config::parse(std::string_view text) {
  if (text.size() > limits::config_bytes) {
    throw Error(Failure::usage,
                "a config may have at most " + counted(limits::config_bytes, "byte"),
                "check that this is the config, and not a data file or a model");
  }
  if (trim(text).empty()) throw not_an_object();
  Config config(parse_json(text));
  // A program's config is one line, whose number would tell nothing.
  if (text.find('\n') != std::string_view::npos)
    config.text_ = std::make_shared<const std::string>(text);
  return config;
}

Config Config::load(const Path& file) {
  std::string text;
  try {
    text = read_file(file, limits::config_bytes + 1);
  } catch (const Error& error) {
    throw Error(Failure::usage, error.what(), "check the path after --config");
  }
  try {
    Json document = parse(text).document();
    rebase_paths(document, config_shape(), file.parent_path());
    Config config(std::move(document), file.string());
    config.text_ = std::make_shared<const std::string>(std::move(text));
    return config;
  } catch (const Error& error) {
    throw error.within(file.string());
  }
}

Config Config::changed_to(Json document) const {
  Config config(std::move(document), name_);
  config.text_ = text_;
  return config;
}

Config Config::unnamed() const {
  Config config = *this;
  config.name_.clear();
  return config;
}

Error Config::error_for(const Faults& faults) const {
  const Json written = text_ ? parse_json(*text_) : Json();
  std::multimap<std::size_t, Error> by_line;
  for (const auto& [steps, error] : faults) {
    const Json* const then = value_at(written, steps);
    const Json* const now = value_at(*document_, steps);
    // A flag may have replaced the value, and paths have been rebased within objects and lists.
    const bool is_from_text = text_ && then != nullptr && now != nullptr &&
                              (then->is_structured() ? then->type() == now->type() : *then == *now);
    const std::size_t line = is_from_text ? line_of_value(*text_, steps) : 0;
    by_line.emplace(line, error.within(line > 0 ? fmt::format("line {}", line) : ""));
  }
  std::vector<Error> errors;
  for (const auto& [line, error] : by_line) errors.push_back(error);
  return Error::of_all(std::move(errors));
}

Config Config::with_assignment(std::string_view assignment) const {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw Error(Failure::usage, "cannot read --set " + quote(assignment),
                "write path=value, as in --set optimizer.learning_rate=0.1");
  }
  const std::string_view value = assignment.substr(equals + 1);
  return with(trim(assignment.substr(0, equals)),
              Json::accept(value) ? parse_json(value) : Json(value));
}

Config Config::with(std::string_view path, const Json& value) const {
  Json changed = *document_;
  place_of(changed, path) = value;
  return changed_to(std::move(changed));
}

Config Config::with_text(std::string_view path, const std::string& text) const {
  return with(path, text);
}

Config Config::with_item(std::string_view path, const std::string& text) const {
  Json changed = *document_;
  Json& list = place_of(changed, path);
  if (!list.is_array()) list = list.is_null() ? Json::array() : Json::array({list});
  list.push_back(text);
  return changed_to(std::move(changed));
}

Config Config::with_defaults(const Json& defaults) const {
  Json changed = *document_;
  fill_in(changed, defaults);
  return changed_to(std::move(changed));
}

}  // namespace vnet
