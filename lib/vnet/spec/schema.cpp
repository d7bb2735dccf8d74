#include "vnet/spec/schema.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cctype>
#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/spec/config_shape.hpp"

namespace vnet {
namespace {

Json schema_of(const Shape& shape, bool may_be_null = false);

Json any_of(const Json& forms) {
  return forms.size() == 1 ? forms.front() : Json{{"anyOf", forms}};
}

// Editors offer the `examples`. The pattern admits any letter case and underscores, as vnet does.
Json names_schema(const std::vector<std::string>& names) {
  std::vector<std::string> patterns;
  for (const std::string& name : names) {
    std::string& pattern = patterns.emplace_back();
    for (const unsigned char c : name) {
      if (c == '_') continue;
      pattern += std::isalpha(c) != 0
                     ? fmt::format("[{:c}{:c}]_*", std::toupper(c), std::tolower(c))
                     : fmt::format("[{:c}]_*", c);
    }
  }
  return {{"type", "string"},
          {"examples", names},
          {"pattern", "^_*(" + join(patterns, "|") + ")$"},
          {"patternErrorMessage", "Expected one of " + join(names, ", ")}};
}

Json range_schema(const Shape::Range& range) {
  Json schema{{"type", range.whole ? "integer" : "number"}};
  if (std::isfinite(range.low))
    schema[range.includes_low ? "minimum" : "exclusiveMinimum"] = range.low;
  if (std::isfinite(range.high))
    schema[range.includes_high ? "maximum" : "exclusiveMaximum"] = range.high;
  return schema;
}

Json object_schema(std::span<const Field> fields, Json properties = Json::object()) {
  Json schema{{"type", "object"}};
  for (const Field& field : fields) {
    Json& property = properties[field.key] = schema_of(field.shape, field.if_absent.empty());
    if (!field.meaning.empty()) property["description"] = field.meaning;
    if (field.fallback)
      std::visit([&](const auto& value) { property["default"] = value; }, *field.fallback);
    if (!field.if_absent.empty()) schema["required"].push_back(field.key);
  }
  schema["properties"] = properties;
  schema["additionalProperties"] = false;
  return schema;
}

Json typed_schema(std::span<const Variant> variants) {
  Json forms = Json::array();
  std::vector<std::string> bare_names;
  for (const Variant& variant : variants) {
    if (variant.type.empty()) {
      forms.push_back(object_schema(variant.fields, {{"type", {{"type", "null"}}}}));
      continue;
    }
    std::vector<std::string> names{variant.type};
    if (!variant.alias.empty()) names.push_back(variant.alias);
    Json form = object_schema(variant.fields, {{"type", names_schema(names)}});
    if (!form.contains("required")) bare_names.insert(bare_names.end(), names.begin(), names.end());
    form["required"].push_back("type");
    forms.push_back(form);
  }
  forms.insert(forms.begin(), names_schema(bare_names));
  return any_of(forms);
}

Json schema_of(const Shape& shape, bool may_be_null) {
  if (shape.anything) return Json::object();
  Json forms = Json::array();
  if (shape.flag) forms.push_back({{"type", "boolean"}});
  if (shape.text) forms.push_back({{"type", "string"}});
  if (shape.number) forms.push_back(range_schema(*shape.number));
  if (!shape.words.empty()) forms.push_back(names_schema(shape.words));
  if (!shape.item.empty())
    forms.push_back({{"type", "array"}, {"items", schema_of(shape.item.front())}});
  if (!shape.entry.empty())
    forms.push_back(
        {{"type", "object"}, {"additionalProperties", schema_of(shape.entry.front(), true)}});
  if (!shape.fields.empty()) forms.push_back(object_schema(shape.fields));
  if (!shape.variants.empty()) forms.push_back(typed_schema(shape.variants));
  if (shape.layer) forms.push_back({{"$ref", "#/definitions/layer"}});
  if (may_be_null) forms.push_back({{"type", "null"}});
  return any_of(forms);
}

}  // namespace

Json config_schema(LayerTypes layer_types) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "vnet config"},
              {"allowComments", true}};
  schema.update(schema_of(config_shape()));
  schema["definitions"]["layer"] = typed_schema(layer_types);
  return schema;
}

}  // namespace vnet
