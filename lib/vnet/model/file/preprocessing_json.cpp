#include "vnet/model/file/preprocessing_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <memory>
#include <set>

#include "vnet/core/array.hpp"
#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/data/features/lookups.hpp"
#include "vnet/data/features/ngrams.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/dates.hpp"

namespace vnet {
namespace {

using Texts = std::vector<std::string>;

constexpr Names<ZoneRule, 3> zone_rule_names{{"absent", "required", "any"}};

void expect(bool holds) {
  if (!holds)
    throw Error(Failure::file, "its preprocessing contradicts itself", "train the model anew");
}

template <class Enum, std::size_t count>
Enum read_name(const Json& json, const Names<Enum, count>& names) {
  const auto value = names.find(json.get<std::string>());
  expect(value.has_value());
  return value.value_or(Enum{});
}

std::size_t read_index(const Json& json) {
  expect(json.is_number_unsigned());
  return json.get<std::size_t>();
}

Json write_notation(const Notation& notation, const std::vector<std::string>& spellings) {
  Json json = Json::object();
  if (notation.decimal) json["decimal"] = std::string(1, *notation.decimal);
  if (notation.date_order) json["date_order"] = date_orders.at(*notation.date_order);
  if (!notation.unit.empty()) json["unit"] = notation.unit;
  if (notation.has_plain_numbers) json["plain_numbers"] = true;
  if (!notation.sign.empty()) json["sign"] = notation.sign;
  if (!notation.other_units.empty()) json["other_units"] = notation.other_units;
  if (notation.is_duration) json["duration"] = true;
  if (!notation.gap_words.empty()) json["gap_words"] = notation.gap_words;
  if (!notation.kept_markers.empty()) json["kept_markers"] = notation.kept_markers;
  if (notation.zone != ZoneRule::absent) json["zone"] = zone_rule_names(notation.zone);
  if (!spellings.empty()) json["spellings"] = spellings;
  return json;
}

Notation read_notation(const Json& json) {
  Notation notation{.date_order = order_of_format(json.value("date_order", "")),
                    .unit = json.value("unit", ""),
                    .has_plain_numbers = json.value("plain_numbers", false),
                    .sign = json.value("sign", ""),
                    .other_units = json.value("other_units", Texts()),
                    .is_duration = json.value("duration", false),
                    .gap_words = json.value("gap_words", Texts()),
                    .kept_markers = json.value("kept_markers", Texts())};
  if (json.contains("zone")) notation.zone = read_name(json["zone"], zone_rule_names);
  if (json.contains("decimal")) notation.decimal = json["decimal"] == "," ? ',' : '.';
  return notation;
}

// The keys that features and targets share.
template <class Described>
Json write_column(const Described& column) {
  Json json = Json::object();
  json["name"] = column.name;
  json["kind"] = column_kind_names(column.kind);
  json["position"] = column.position;
  if (column.scaling.center != 0) json["center"] = column.scaling.center;
  if (column.scaling.scale != 1) json["spread"] = column.scaling.scale;
  return json;
}

template <class Described>
Described read_column(const Json& json) {
  return {.name = json.at("name").get<std::string>(),
          .position = read_index(json.at("position")),
          .kind = read_name(json.at("kind"), column_kind_names),
          .scaling = {json.value("center", 0.0), json.value("spread", 1.0)},
          .notation = read_notation(json)};
}

Json write_feature(const Feature& feature) {
  Json json = write_column(feature);
  if (feature.kind == ColumnKind::text) return json;
  if (feature.kind == ColumnKind::category) {
    json["categories"] = feature.categories;
    if (!feature.rare.empty()) json["rare"] = feature.rare;
    if (feature.is_embedded_category) json["embedded"] = true;
    return json;
  }
  json["fill"] = feature.fill;
  json["range"] = {feature.lowest, feature.highest};
  if (feature.flags_missing) json["flags_missing"] = true;
  if (feature.has_time_of_day) json["time_of_day"] = true;
  if (feature.soft_bound != 0) json["soft_bound"] = feature.soft_bound;
  if (!feature.marks.empty()) json["marks"] = feature.marks;
  if (feature.plausible) json["plausible"] = *feature.plausible;
  for (const CalendarPart part : feature.calendar)
    json["calendar"].push_back(calendar_part_names(part));
  if (feature.is_series_time) json["series_time"] = true;
  if (feature.is_held) json["held"] = true;
  if (feature.trend) json["trend"] = {feature.trend->below, feature.trend->above};
  if (feature.direction != Direction::free) json["monotone"] = direction_names(feature.direction);
  if (feature.is_exposure) json["exposure"] = true;
  if (!feature.edges.empty()) json["edges"] = feature.edges;
  return json;
}

Feature read_feature(const Json& json) {
  auto feature = read_column<Feature>(json);
  if (feature.kind == ColumnKind::text) return feature;
  if (feature.kind == ColumnKind::category) {
    json.at("categories").get_to(feature.categories);
    if (json.contains("rare")) json["rare"].get_to(feature.rare);
    feature.is_embedded_category = json.value("embedded", false);
    if (json.contains("spellings")) json["spellings"].get_to(feature.spellings);
    expect(feature.levels() > 0);
    return feature;
  }
  json.at("fill").get_to(feature.fill);
  json.at("range").at(0).get_to(feature.lowest);
  json.at("range").at(1).get_to(feature.highest);
  feature.flags_missing = json.value("flags_missing", false);
  feature.has_time_of_day = json.value("time_of_day", false);
  feature.soft_bound = json.value("soft_bound", 0.0);
  feature.marks = json.value("marks", Texts());
  expect(feature.marks.size() <= most_marks);
  if (json.contains("plausible"))
    feature.plausible = {json["plausible"].at(0), json["plausible"].at(1)};
  for (const Json& part : json.value("calendar", Json::array()))
    feature.calendar.push_back(read_name(part, calendar_part_names));
  feature.is_series_time = json.value("series_time", false);
  feature.is_held = json.value("held", false);
  if (json.contains("trend")) feature.trend = TrendSlopes{json["trend"].at(0), json["trend"].at(1)};
  expect((feature.calendar.empty() || feature.kind == ColumnKind::date) &&
         (!feature.trend || feature.is_held) &&
         (!feature.is_held || feature.lowest < feature.highest));
  if (json.contains("monotone")) feature.direction = read_name(json["monotone"], direction_names);
  feature.is_exposure = json.value("exposure", false);
  if (!json.contains("edges")) return feature;
  const std::vector<double>& edges = json["edges"].get_to(feature.edges);
  expect(edges.size() > 1 && std::isfinite(edges.back() - edges.front()) &&
         std::ranges::adjacent_find(edges, std::greater_equal{}) == edges.end());
  return feature;
}

std::string lookup_name(const char* kind, std::size_t index) {
  return fmt::format("{}{}.{}", lookup_prefix, kind, index);
}

// Its first `keys` columns hold whole numbers.
Array read_lookup(const TensorSource& tensors, const std::string& name, std::size_t keys) {
  expect(tensors.shapes().contains(name) && tensors.shapes().at(name).size() == 2 &&
         tensors.shapes().at(name)[1] > 2);
  Array table = tensors.tensor(name);
  for (std::size_t row = 0; row < table.shape(0); ++row) {
    for (std::size_t key = 0; key < keys; ++key)
      expect(table(row, key) >= 0 && table(row, key) < 1 << ngram_bits);
  }
  return table;
}

void read_lookups(const Json& json, const TensorSource& tensors, Preprocessing& preprocessing) {
  std::vector<Feature>& features = preprocessing.features;
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].kind == ColumnKind::text)
      features[i].text =
          std::make_shared<TextModel>(read_lookup(tensors, lookup_name("text", i), 1));
  }
  for (const std::vector<std::size_t> columns : json.value("statistics", Json::array())) {
    expect(!columns.empty() && columns.size() <= 2 &&
           std::ranges::all_of(columns, [&](std::size_t i) {
             return i < features.size() && features[i].kind == ColumnKind::category;
           }));
    preprocessing.statistics.push_back(std::make_shared<Statistic>(
        columns,
        read_lookup(tensors, lookup_name("statistics", preprocessing.statistics.size()), 2)));
  }
}

// The format does not say so, but the labels of images are the only targets that have a name beside
// features that have none.
bool is_of_images(const std::vector<Feature>& features, const Targets& targets) {
  return targets.columns.front().name.starts_with("label") &&
         std::ranges::all_of(features, [](const Feature& feature) {
           return feature.kind == ColumnKind::number &&
                  feature.name == std::to_string(feature.position + 1);
         });
}

void check(const Preprocessing& preprocessing, const Targets& targets) {
  std::set<std::size_t> positions;
  for (const Feature& feature : preprocessing.features)
    expect(positions.insert(feature.position).second);
  for (const Target& target : targets.columns) expect(positions.insert(target.position).second);
  for (const Feature& feature : preprocessing.features)
    expect(!feature.is_exposure || (feature.width() == 1 && targets.variance_power));
  expect(!preprocessing.features.empty() && !targets.columns.empty() && targets.positive <= 1);
  expect(*positions.rbegin() < preprocessing.file_columns &&
         preprocessing.file_columns <= 2 * limits::columns);
  if (targets.form == TargetForm::label)
    expect(targets.columns.size() == 1 && targets.classes.size() > 1);
  if (targets.form == TargetForm::one_hot || targets.form == TargetForm::multi_label) {
    expect(targets.classes.size() == targets.columns.size() && targets.classes.size() > 1);
  }
}

}  // namespace

Json write_preprocessing(const Preprocessing& preprocessing) {
  const Targets& targets = preprocessing.targets;
  Json json{{"columns", preprocessing.file_columns},
            {"case_sensitive", preprocessing.case_sensitive}};
  const auto add = [&](const char* key, Json column, const Json& notation) {
    column.update(notation);
    json[key].push_back(std::move(column));
  };
  for (const Feature& feature : preprocessing.features)
    add("features", write_feature(feature), write_notation(feature.notation, feature.spellings));
  for (const Target& target : targets.columns)
    add("targets", write_column(target), write_notation(target.notation, {}));
  for (const auto& statistic : preprocessing.statistics)
    json["statistics"].push_back(statistic->features());
  json["target_form"] = target_form_names(targets.form);
  json["logarithmic"] = targets.transform == TargetTransform::log;
  if (targets.transform == TargetTransform::log1p)
    json["transform"] = transform_names(targets.transform);
  if (std::isfinite(targets.range.min)) json["min"] = targets.range.min;
  if (std::isfinite(targets.range.max)) json["max"] = targets.range.max;
  if (!targets.quantiles.empty()) json["quantiles"] = targets.quantiles;
  if (targets.variance_power) json["variance_power"] = *targets.variance_power;
  json["classes"] = targets.classes;
  if (targets.stated_label_type) json["label_type"] = label_type_names(*targets.stated_label_type);
  json["positive"] = targets.positive;
  return json;
}

Tensors lookup_tensors(const Preprocessing& preprocessing) {
  Tensors tensors;
  for (std::size_t i = 0; i < preprocessing.features.size(); ++i) {
    if (const auto& text = preprocessing.features[i].text)
      tensors.emplace(lookup_name("text", i), text->table());
  }
  for (std::size_t i = 0; i < preprocessing.statistics.size(); ++i)
    tensors.emplace(lookup_name("statistics", i), preprocessing.statistics[i]->table());
  return tensors;
}

Preprocessing read_preprocessing(const Json& json, const TensorSource& tensors) {
  Preprocessing preprocessing;
  Targets targets;
  preprocessing.file_columns = read_index(json.at("columns"));
  json.at("case_sensitive").get_to(preprocessing.case_sensitive);
  for (const Json& feature : json.at("features"))
    preprocessing.features.push_back(read_feature(feature));
  for (const Json& target : json.at("targets"))
    targets.columns.push_back(read_column<Target>(target));
  targets.form = read_name(json.at("target_form"), target_form_names);
  if (json.at("logarithmic").get<bool>()) targets.transform = TargetTransform::log;
  if (json.contains("transform")) targets.transform = read_name(json["transform"], transform_names);
  targets.range = {json.value("min", -HUGE_VAL), json.value("max", HUGE_VAL)};
  if (json.contains("quantiles")) json["quantiles"].get_to(targets.quantiles);
  if (json.contains("variance_power"))
    targets.variance_power = json["variance_power"].get<double>();
  expect(targets.range.min <= targets.range.max &&
         (targets.quantiles.empty() || targets.columns.size() == 1));
  json.at("classes").get_to(targets.classes);
  if (json.contains("label_type"))
    targets.stated_label_type = read_name(json["label_type"], label_type_names);
  targets.positive = read_index(json.at("positive"));
  check(preprocessing, targets);
  read_lookups(json, tensors, preprocessing);
  preprocessing.takes_images = is_of_images(preprocessing.features, targets);
  preprocessing.targets = std::move(targets);
  return preprocessing;
}

}  // namespace vnet
