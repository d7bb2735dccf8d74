#include "vnet/spec/conform.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

std::string describe(const Shape::Range& range) {
  std::string text = range.whole ? "a whole number" : "a number";
  if (std::isfinite(range.low)) {
    text += fmt::format(
        range.includes_low ? fmt::runtime(" of at least {}") : fmt::runtime(" above {}"),
        range.low);
  }
  if (range.high < 1e15) {
    text += fmt::format(" and {} {:.0f}", range.includes_high ? "at most" : "below", range.high);
  }
  return text;
}

std::string describe(const Shape& shape) {
  std::vector<std::string> forms;
  if (shape.flag) forms.emplace_back("true or false");
  if (shape.number) forms.push_back(describe(*shape.number));
  if (shape.text) forms.emplace_back("text in quotes");
  if (!shape.words.empty()) forms.push_back(quote_list(shape.words));
  if (!shape.item.empty()) forms.emplace_back("a list");
  if (!shape.entry.empty() || !shape.fields.empty()) forms.emplace_back("an object");
  if (shape.layer || !shape.variants.empty()) forms.emplace_back("a name or an object with a type");
  return join(forms, " or ");
}

bool contains(const Shape::Range& range, double x) {
  return (range.includes_low ? x >= range.low : x > range.low) &&
         (range.includes_high ? x <= range.high : x < range.high) &&
         (!range.whole || x == std::floor(x));
}

std::string child(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + "." + key;
}

// Where a key that does not belong here does belong, such as `train.epochs` for `epochs`.
std::optional<std::string> home_of(const std::string& key, const Shape& config) {
  for (const Field& section : config.fields) {
    const std::vector<Field>& fields = section.shape.variants.empty()
                                           ? section.shape.fields
                                           : section.shape.variants.front().fields;
    if (std::ranges::count(fields, key, &Field::key) > 0) return section.key + "." + key;
  }
  return std::ranges::count(config.fields, key, &Field::key) > 0 ? std::optional(key)
                                                                 : std::nullopt;
}

class Conformer {
 public:
  Conformer(const Shape& whole, LayerTypes layer_types)
      : whole_(&whole), layer_types_(layer_types) {}

  Json value(const Json& json, const Shape& shape, const std::string& path) {
    if (shape.anything || (json.is_boolean() && shape.flag)) return json;
    if (json.is_number() && shape.number && contains(*shape.number, json.get<double>())) {
      if (!shape.number->whole || !json.is_number_float()) return json;
      const double x = json.get<double>();
      if (x < 0) return static_cast<std::int64_t>(x);
      if (x <= 0x1p53) return static_cast<std::uint64_t>(x);
    }
    if (json.is_string() || json.is_object()) {
      if (shape.layer) return layer(json, path);
      if (!shape.variants.empty()) return typed(json, shape.variants, path);
    }
    if (json.is_string() && (shape.text || !shape.words.empty())) return word(json, shape, path);
    if (json.is_array() && !shape.item.empty()) return list(json, shape.item.front(), path);
    if (json.is_object() && !shape.entry.empty()) return map(json, shape.entry.front(), path);
    if (json.is_object() && !shape.fields.empty()) return object(json, shape.fields, path, "");
    throw Error(Failure::usage,
                fmt::format("{} cannot be {}", path.empty() ? "the config" : path,
                            shortened(compact_json(json), 60)),
                "make it " + describe(shape));
  }

 private:
  static Json word(const Json& json, const Shape& shape, const std::string& path) {
    const auto& text = json.get_ref<const std::string&>();
    for (const std::string& known : shape.words) {
      if (same_name(known, text)) return known;
    }
    if (shape.text) return json;
    const bool only_words = !shape.number && !shape.flag && shape.entry.empty();
    throw Error(Failure::usage, fmt::format("{} cannot be {}", path, quote(text)),
                only_words ? suggest(text, shape.words) : "make it " + describe(shape));
  }

  Json list(const Json& json, const Shape& item, const std::string& path) {
    Json result = Json::array();
    for (const Json& element : json) {
      if (path == "members") layers_ = 0;  // the limit is for each network
      result.push_back(value(element, item, fmt::format("{}[{}]", path, result.size())));
    }
    return result;
  }

  Json map(const Json& json, const Shape& entry, const std::string& path) {
    Json result = Json::object();
    for (const auto& [key, element] : json.items()) {
      if (!element.is_null()) result[key] = value(element, entry, child(path, key));
    }
    return result;
  }

  Json object(const Json& json, std::span<const Field> fields, const std::string& path,
              const std::string& type) {
    std::vector<std::string> keys;
    for (const Field& field : fields) keys.push_back(field.key);
    for (const auto& [key, element] : json.items()) {
      if (element.is_null() || std::ranges::count(keys, key) > 0) continue;
      const std::optional<std::string> home = type.empty() ? home_of(key, *whole_) : std::nullopt;
      throw Error(Failure::usage,
                  fmt::format("{} is not a key{}", child(path, shortened(key, 60)),
                              type.empty() ? " that vnet knows" : " of " + type),
                  home ? "did you mean " + *home + "?" : suggest(key, keys));
    }
    Json result = Json::object();
    if (!type.empty()) result["type"] = type;
    for (const Field& field : fields) {
      const auto given = json.find(field.key);
      if (given != json.end() && !given->is_null()) {
        result[field.key] = value(*given, field.shape, child(path, field.key));
      } else if (!field.if_absent.empty()) {
        throw Error(Failure::usage, child(path, field.key) + " is missing", field.if_absent);
      }
    }
    return result;
  }

  Json typed(const Json& json, std::span<const Variant> variants, const std::string& path) {
    Json options = json.is_object() ? json : Json::object();
    const Json type = json.is_object() ? json.value("type", Json()) : json;
    options.erase("type");
    const std::string name = type.is_string() ? type.get<std::string>() : compact_json(type);
    std::vector<std::string> names;
    for (const Variant& variant : variants) {
      const bool named = same_name(variant.type, name) ||
                         (!variant.alias.empty() && same_name(variant.alias, name));
      if (variant.type.empty() ? type.is_null() : named) {
        return object(options, variant.fields, path, variant.type);
      }
      if (!variant.type.empty()) names.push_back(variant.type);
    }
    if (type.is_null()) throw Error(Failure::usage, path + ".type is missing", suggest("", names));
    throw Error(
        Failure::usage,
        fmt::format("{} cannot be {}", json.is_object() ? path + ".type" : path, quote(name)),
        suggest(name, names));
  }

  Json layer(const Json& json, const std::string& path) {
    if (++layers_ > limits::layers) {
      throw Error(Failure::usage, "layers has more than " + counted(limits::layers, "layer"),
                  "use fewer");
    }
    return typed(json, layer_types_, path);
  }

  const Shape* whole_;
  LayerTypes layer_types_;
  std::size_t layers_ = 0;
};

}  // namespace

Json conform(const Json& config, const Shape& shape, LayerTypes layer_types) {
  return Conformer(shape, layer_types).value(config, shape, "");
}

}  // namespace vnet
