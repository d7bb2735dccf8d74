#include "vnet/commands/result_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/model/file/preprocessing_json.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
namespace {

// With the tensors of the members from `first` up to `end`, which have the same layers.
Json layers_json(const Spec& spec, Members& members, std::size_t first, std::size_t end) {
  const Sequential& network = members[first];
  const std::span entries = members_of(spec)[first].layers;
  Json layers = Json::array();
  for (std::size_t i = 0; i < network.size(); ++i) {
    Json layer = write_layer(entries[i], SpecScope::model);
    layer["inputs"] = network[i].inputs();
    layer["outputs"] = network[i].outputs();
    layer["parameters"] = parameter_count(network[i]);
    layer["tensors"] = Json::object();
    for (std::size_t member = first; member < end; ++member) {
      for (const auto& [name, parameter] : network[i].parameters())
        layer["tensors"][fmt::format("{}{}.{}", member_prefix(member, members.size()), i, name)] =
            parameter->shape();
    }
    layers.push_back(std::move(layer));
  }
  return layers;
}

// A list is one entry, in place of those of its parts.
Json features_json(const Json& written, std::span<const Feature> features) {
  Json all = Json::array();
  for (const InputColumn& column : input_columns(features)) {
    const Json& first = written[column.first];
    all.push_back(first.value("list", first));
    all.back()["position"] = first["position"];
  }
  return all;
}

// Each target encoding names its columns by their places among those entries.
Json encodings_json(Json written, std::span<const Feature> features) {
  const std::vector<InputColumn> columns = input_columns(features);
  for (Json& encoding : written) {
    for (Json& index : encoding)
      index = std::ranges::find(columns, index.get<std::size_t>(), &InputColumn::first) -
              columns.begin();
  }
  return written;
}

}  // namespace

Json model_json(const Spec& spec, const Preprocessing& preprocessing, Members& members) {
  const Json layers = layers_json(spec, members, 0, are_alike(members) ? members.size() : 1);
  const std::vector<double> weights = member_weights(spec);
  Json each = Json::array();
  for (std::size_t i = 0; i < members.size(); ++i)
    each.push_back({{"weight", weights[i]}, {"layers", layers_json(spec, members, i, i + 1)}});
  const Json fitted = write_preprocessing(preprocessing);
  const Targets& targets = preprocessing.targets;
  return {{"parameters", parameter_count(members)},
          {"ensemble", members.size()},
          {"layers", layers},
          {"members", each},
          {"features", features_json(fitted["features"], preprocessing.features)},
          {"statistics",
           encodings_json(fitted.value("statistics", Json::array()), preprocessing.features)},
          {"targets", fitted["targets"]},
          {"task", task_names(spec.data.task.value_or(Task{}))},
          {"classes", targets.classes},
          {"seed", spec.seed.value_or(0)}};
}

void add_decision(Json& json, const Targets& targets, double threshold) {
  if (const auto positive = targets.positive_class()) json["positive"] = targets.classes[*positive];
  if (targets.has_threshold()) json["threshold"] = threshold;
}

Json scores_json(const Scores& scores) {
  Json json = Json::object();
  for (const auto& [name, value] : scores) append_key(json, name, value);
  return json;
}

void add_estimates(Json& json, const Estimates& estimates) {
  Json intervals = Json::object();
  Json naive = Json::object();
  for (const Estimate& one : estimates) {
    append_key(intervals, one.name, {one.interval.low, one.interval.high});
    if (one.naive) append_key(naive, one.name, *one.naive);
  }
  json["intervals"] = std::move(intervals);
  json["naive"] = std::move(naive);
}

void add_importances(Json& json, const Scores& by_column) {
  Json& list = json["importances"] = Json::array();
  for (const auto& [name, harm] : by_column) list.push_back({{"name", name}, {"importance", harm}});
}

void add_findings(Json& json, const Notes& notes) {
  json["notices"] = notes.notices();
  json["warnings"] = notes.warnings();
  Json& list = json["findings"] = Json::array();
  for (const Notes::Finding& finding : notes.all()) {
    Json& entry = list.emplace_back(
        Json{{"kind", topic_names(finding.about.topic)},
             {"level", finding.level == Notes::Level::warning ? "warning" : "notice"}});
    if (!finding.about.column.empty()) entry["column"] = finding.about.column;
    entry["message"] = finding.text;
  }
}

}  // namespace vnet::commands
