#include "vnet/model/file/preprocessing_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <memory>
#include <set>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/data/features/input_layout.hpp"
#include "vnet/data/features/ngrams.hpp"
#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/dates.hpp"
#include "vnet/model/file/panel_json.hpp"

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
  if (notation.utc_offset) json["utc_offset"] = *notation.utc_offset;
  if (!notation.cased.empty()) json["cased"] = notation.cased;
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
  if (json.contains("utc_offset")) notation.utc_offset = json["utc_offset"].get<std::int16_t>();
  notation.cased = json.value("cased", Texts());
  expect(std::ranges::is_sorted(notation.cased));
  if (json.contains("decimal")) notation.decimal = json["decimal"] == "," ? ',' : '.';
  return notation;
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

// Features and targets share these keys.
Json write_column(const auto& column) {
  return {{"name", column.name},
          {"kind", column_kind_names(column.kind)},
          {"position", column.position}};
}

template <class Described>
Described read_column(const Json& json) {
  return {.name = json.at("name").get<std::string>(),
          .position = read_index(json.at("position")),
          .kind = read_name(json.at("kind"), column_kind_names),
          .notation = read_notation(json)};
}

void write_scaling(const Scaling& scaling, Json& json) {
  if (scaling.center != 0) json["center"] = scaling.center;
  if (scaling.scale != 1) json["spread"] = scaling.scale;
}

Scaling read_scaling(const Json& json) {
  return {json.value("center", 0.0), json.value("spread", 1.0)};
}

// A block adds keys to its feature's object, and a joint block to that of the preprocessing.
struct BlockWriter {
  Json& json;

  void operator()(const block::Scaled& scaled) const {
    write_scaling(scaled.scaling, json);
    if (scaled.soft_bound != 0) json["soft_bound"] = scaled.soft_bound;
    if (scaled.is_clamped()) json["held"] = true;
  }
  void operator()(const block::Unsquashed&) const { json["unsquashed"] = true; }
  void operator()(const block::LogExposure& exposure) const {
    write_scaling({0, exposure.unit}, json);
    json["exposure"] = true;
  }
  void operator()(const block::Bins& bins) const { json["edges"] = bins.edges; }
  void operator()(const block::Cycles& cycles) const {
    if (cycles.has_time_of_day) json["time_of_day"] = true;
  }
  void operator()(const block::Calendar& calendar) const {
    for (const CalendarPart part : calendar.parts)
      json["calendar"].push_back(calendar_part_names(part));
  }
  void operator()(const block::Trend& trend) const {
    json["trend"] = {trend.slope_below, trend.slope_above};
  }
  void operator()(const block::Past& past) const { json["panel"] = write_panel(*past.panel); }
  void operator()(const block::GapFlag&) const { json["flags_missing"] = true; }
  void operator()(const block::Marks& marks) const { json["marks"] = marks.marks; }
  void operator()(const block::Codes& codes) const {
    json["codes"] = std::vector<std::int64_t>(codes.values.begin(), codes.values.end());
    if (codes.is_embedded) json["embedded"] = true;
  }
  void operator()(const block::Lookup&) const { json["embedded"] = true; }
  void operator()(const block::TargetEncoding& encoding) const {
    json["statistics"].push_back(encoding.features);
  }
  // These follow from the feature's kind, and a text's table is among the `lookup_tensors`.
  void operator()(const block::OneOf<block::OneHot, block::Text> auto&) const {}
};

Json write_list(const List& list) {
  Json json{{"name", list.name}, {"kind", column_kind_names(list.kind)}, {"size", list.size}};
  if (list.is_array) json["array"] = true;
  if (list.kind != ColumnKind::tags) return json;
  json["tags"] = list.tags;
  json["separator"] = std::string(1, list.separator);
  return json;
}

// The first part describes its list, and the others follow it.
ListPart read_part(const Json& json, const ListPart& before) {
  if (before && before.index + 1 < before.list->size) return {before.list, before.index + 1};
  if (!json.contains("list")) return {};
  const Json& keys = json["list"];
  const List list{keys.at("name"),
                  read_name(keys.at("kind"), column_kind_names),
                  read_index(keys.at("size")),
                  keys.value("tags", Texts()),
                  keys.value("separator", "|").c_str()[0],
                  keys.value("array", false)};
  expect(is_list(list.kind) && list.size > 0 &&
         list.tags.size() == (list.kind == ColumnKind::tags ? list.size : 0));
  return {std::make_shared<List>(list)};
}

Json write_feature(const Feature& feature) {
  Json keys = Json::object();
  if (feature.is_categorical()) keys["categories"] = feature.categories;
  if (!feature.rare.empty()) keys["rare"] = feature.rare;
  if (feature.is_numeric()) {
    keys["fill"] = feature.fill;
    keys["range"] = {feature.lowest, feature.highest};
  }
  if (feature.plausible) keys["plausible"] = *feature.plausible;
  if (feature.is_series_time) keys["series_time"] = true;
  if (feature.direction != Direction::free) keys["monotone"] = direction_names(feature.direction);
  // Up to format 3, the time of a series had such a trend, and nothing else.
  if (const auto* const trend = feature.find<block::Trend>();
      trend != nullptr && trend->start == trend->end && !feature.is_series_time)
    keys["followed"] = true;
  if (feature.part && feature.part.index == 0) keys["list"] = write_list(*feature.part.list);
  for (const InputBlock& any : feature.blocks) std::visit(BlockWriter{keys}, any);

  // Checkpoints hold a digest of what is written, so these keep their order. Others follow them.
  Json json = write_column(feature);
  for (const char* key :
       {"center", "spread", "fill", "range", "flags_missing", "time_of_day", "soft_bound", "marks",
        "plausible", "calendar", "series_time", "held", "trend", "monotone"}) {
    if (keys.contains(key)) json[key] = nullptr;
  }
  json.update(keys);
  json.update(write_notation(feature.notation, feature.spellings));
  return json;
}

bool is_rising(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

void read_number_feature(const Json& json, Feature& feature) {
  json.at("fill").get_to(feature.fill);
  json.at("range").at(0).get_to(feature.lowest);
  json.at("range").at(1).get_to(feature.highest);
  if (json.contains("plausible"))
    feature.plausible = {json["plausible"].at(0), json["plausible"].at(1)};
  feature.is_series_time = json.value("series_time", false);
  if (json.contains("monotone")) feature.direction = read_name(json["monotone"], direction_names);

  if (json.value("exposure", false)) {
    expect(read_scaling(json).scale > 0);
    feature.set(block::LogExposure{read_scaling(json).scale});
  } else {
    feature.set(block::Scaled{read_scaling(json), json.value("soft_bound", 0.0)});
  }
  if (json.value("unsquashed", false)) feature.add_unsquashed();
  const bool is_clamped = json.value("held", false);
  expect(is_clamped ? feature.lowest < feature.highest : !json.contains("trend"));
  if (is_clamped) feature.clamp_to_range();
  if (json.contains("trend"))
    feature.set_trend(json["trend"].at(0), json["trend"].at(1),
                      json.value("followed", feature.is_series_time) ? TrendExtent::whole_range
                                                                     : TrendExtent::beyond_range);
  if (json.contains("edges")) {
    const std::vector<double> edges = json["edges"];
    expect(edges.size() > 1 && std::isfinite(edges.back() - edges.front()) && is_rising(edges));
    feature.set_bin_edges(edges);
  }
  if (feature.is_time()) feature.set(block::Cycles{json.value("time_of_day", false)});
  block::Calendar calendar{.shift = calendar_shift(feature.notation)};
  for (const Json& part : json.value("calendar", Json::array()))
    calendar.parts.push_back(read_name(part, calendar_part_names));
  expect(calendar.parts.empty() || feature.is_time());
  if (!calendar.parts.empty()) feature.set(calendar);
  if (json.value("flags_missing", false)) feature.set(block::GapFlag{});
  const block::Marks marks{json.value("marks", Texts())};
  expect(marks.width() <= block::Marks::most);
  if (marks.width() > 0) feature.set(marks);
  const block::Codes codes{json.value("codes", std::vector<double>()),
                           json.value("embedded", false)};
  expect(std::ranges::all_of(codes.values, block::Codes::can_list) && is_rising(codes.values));
  if (!codes.values.empty()) feature.set(codes);
}

Feature read_feature(const Json& json, const TensorSource& tensors, std::size_t index) {
  auto feature = read_column<Feature>(json);
  switch (feature.kind) {
    case ColumnKind::number:
    case ColumnKind::date:
      read_number_feature(json, feature);
      break;
    case ColumnKind::category:
      json.at("categories").get_to(feature.categories);
      feature.rare = json.value("rare", Texts());
      feature.spellings = json.value("spellings", Texts());
      expect(feature.levels() > 0);
      feature.set_embedded(json.value("embedded", false));
      break;
    case ColumnKind::text:
      feature.set(block::Text{
          std::make_shared<TextModel>(read_lookup(tensors, lookup_name("text", index), 1))});
      break;
    case ColumnKind::tags:
    case ColumnKind::vector:
      expect(false);  // The parts of a list are numbers.
  }
  return feature;
}

void read_target_encodings(const Json& json, const TensorSource& tensors,
                           Preprocessing& preprocessing) {
  const std::vector<Feature>& features = preprocessing.features;
  for (const std::vector<std::size_t> columns : json.value("statistics", Json::array())) {
    expect(!columns.empty() && columns.size() <= 2 &&
           std::ranges::all_of(columns, [&](std::size_t i) {
             return i < features.size() && features[i].codes() > 0;
           }));
    const std::string name = lookup_name("statistics", preprocessing.count_target_encodings());
    preprocessing.joint_blocks.emplace_back(block::TargetEncoding{
        columns, std::make_shared<TargetMeans>(read_lookup(tensors, name, 2))});
  }
}

// The format does not say so, but the labels of images are the only targets that have a name beside
// features that have none.
bool is_of_images(const std::vector<Feature>& features, const Targets& targets) {
  return targets.columns.front().name.starts_with("label") &&
         std::ranges::all_of(features, [](const Feature& feature) {
           return feature.is_quantity() && feature.name == std::to_string(feature.position + 1);
         });
}

void check(const Preprocessing& preprocessing, const Targets& targets) {
  std::set<std::size_t> positions;
  for (const Feature& feature : preprocessing.features) {
    expect(positions.insert(feature.position).second != feature.part.continues_cell());
    expect(!feature.part || feature.is_quantity());
  }
  for (const Target& target : targets.columns) expect(positions.insert(target.position).second);
  for (const Feature& feature : preprocessing.features)
    expect(!feature.is_exposure() || (feature.width() == 1 && targets.variance_power));
  expect(!preprocessing.features.empty() && !targets.columns.empty() && targets.positive <= 1);
  expect(*positions.rbegin() < preprocessing.file_columns &&
         preprocessing.file_columns <= 2 * limits::columns);
  expect(!targets.reconstructs || (targets.form == TargetForm::values && targets.width() == 1));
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
  for (const Feature& feature : preprocessing.features)
    json["features"].push_back(write_feature(feature));
  for (const Target& target : targets.columns) {
    Json& column = json["targets"].emplace_back(write_column(target));
    write_scaling(target.scaling, column);
    column.update(write_notation(target.notation, {}));
  }
  for (const InputBlock& any : preprocessing.joint_blocks) std::visit(BlockWriter{json}, any);
  json["target_form"] = target_form_names(targets.form);
  json["logarithmic"] = targets.transform == TargetTransform::log;
  if (targets.transform == TargetTransform::log1p)
    json["transform"] = transform_names(targets.transform);
  if (std::isfinite(targets.range.min)) json["min"] = targets.range.min;
  if (std::isfinite(targets.range.max)) json["max"] = targets.range.max;
  if (!targets.quantiles.empty()) json["quantiles"] = targets.quantiles;
  if (targets.variance_power) json["variance_power"] = *targets.variance_power;
  if (targets.reconstructs) json["reconstructs"] = preprocessing.takes_images ? "images" : "rows";
  json["classes"] = targets.classes;
  if (targets.stated_label_type) json["label_type"] = label_type_names(*targets.stated_label_type);
  json["positive"] = targets.positive;
  return json;
}

Tensors lookup_tensors(const Preprocessing& preprocessing) {
  Tensors tensors;
  std::size_t encodings = 0;
  for (const InputLayout layout(preprocessing); const PlacedBlock& placed : layout.blocks()) {
    if (const auto* const text = placed.as<block::Text>())
      tensors.emplace(lookup_name("text", placed.feature), text->model->table());
    if (const auto* const encoding = placed.as<block::TargetEncoding>())
      tensors.emplace(lookup_name("statistics", encodings++), encoding->means->table());
    if (const auto* const past = placed.as<block::Past>())
      tensors.emplace(lookup_name("summaries", 0), summary_table(*past->panel));
  }
  return tensors;
}

Preprocessing read_preprocessing(const Json& json, const TensorSource& tensors) {
  Preprocessing preprocessing;
  Targets targets;
  preprocessing.file_columns = read_index(json.at("columns"));
  json.at("case_sensitive").get_to(preprocessing.case_sensitive);
  ListPart part;
  for (const Json& feature : json.at("features")) {
    preprocessing.features.push_back(read_feature(feature, tensors, preprocessing.features.size()));
    preprocessing.features.back().part = part = read_part(feature, part);
  }
  expect(!part || part.index + 1 == part.list->size);
  for (const Json& target : json.at("targets"))
    targets.columns.emplace_back(read_column<Target>(target)).scaling = read_scaling(target);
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
  targets.reconstructs = json.contains("reconstructs");
  check(preprocessing, targets);
  read_target_encodings(json, tensors, preprocessing);
  preprocessing.takes_images =
      is_of_images(preprocessing.features, targets) || json.value("reconstructs", "") == "images";
  preprocessing.targets = std::move(targets);
  if (json.contains("panel")) {
    std::optional<Panel> panel = read_panel(
        json["panel"], read_lookup(tensors, lookup_name("summaries", 0), 0), preprocessing);
    expect(panel.has_value());
    if (panel) preprocessing.set_panel(std::move(*panel));
  }
  return preprocessing;
}

}  // namespace vnet
