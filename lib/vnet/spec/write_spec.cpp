#include "vnet/spec/write_spec.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace vnet {
namespace {

template <class Value>
void write(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

void write(Json& json, const char* key, const std::vector<std::string>& list) {
  if (!list.empty()) json[key] = list;
}

template <class Value>
void write(Json& json, const char* key, const ByColumn<Value>& values) {
  for (const auto& [name, value] : values) json[key][name] = value;
}

Json write_source(const Source& source) {
  if (!source.more_files.empty()) {
    Json files = Json::array({source.file.string()});
    for (const auto& file : source.more_files) files.push_back(file.string());
    return files;
  }
  if (source.labels.empty()) return source.file.string();
  return {{"images", source.file.string()}, {"labels", source.labels.string()}};
}

void write_dialect(Json& json, const Dialect& dialect) {
  write(json, "header", dialect.header);
  if (dialect.separator) json["separator"] = std::string(1, *dialect.separator);
  if (dialect.decimal) json["decimal"] = std::string(1, *dialect.decimal);
  write(json, "skip_rows", dialect.skip_rows);
  write(json, "skip_footer", dialect.skip_footer);
  if (!dialect.encoding.empty()) json["encoding"] = dialect.encoding;
  if (dialect.header_rows > 1) json["header_rows"] = dialect.header_rows;
  if (!dialect.quotes) json["quotes"] = false;
  if (dialect.pad_rows) json["pad_rows"] = true;
  if (dialect.format) json["format"] = text_format_names(*dialect.format);
}

Json write_data(const DataSpec& data, SpecScope scope) {
  Json json = Json::object();
  if (data.train && scope == SpecScope::config) json["train"] = write_source(*data.train);
  const auto write_holdout = [&](const char* key, const Holdout& holdout) {
    if (holdout.share > 0) json[key] = holdout.share;
    if (holdout.source && scope == SpecScope::config) json[key] = write_source(*holdout.source);
  };
  write_holdout("validation", data.validation);
  write_holdout("test", data.test);
  if (data.split.by != SplitSpec::By::chance) {
    json["split"][SplitSpec::names(data.split.by)] = data.split.column;
  }
  write(json, "target", data.target);
  if (data.target.size() == 1) json["target"] = data.target.front();
  if (data.task) json["task"] = task_names(*data.task);
  if (scope == SpecScope::config) {  // a model has their outcome: its features and their kinds
    write(json, "features", data.features);
    write(json, "ignore", data.ignore);
    write(json, "categorical", data.categorical);
    write(json, "text", data.text);
    if (data.statistics.automatic) json["statistics"] = *data.statistics.automatic;
    for (const auto& columns : data.statistics.listed)
      json["statistics"].push_back(columns.size() == 1 ? Json(columns.front()) : Json(columns));
    write_dialect(json, data.dialect);
  }
  write(json, "positive", data.positive);
  write(json, "weight", data.weight);
  if (data.scale) {
    json["scale"] = data.scale->kind == Scale::Kind::divide ? Json(data.scale->divisor)
                                                            : Json(scale_names(data.scale->kind));
  }
  if (data.target_transform != TargetTransform::none)
    json["target_transform"] = transform_names(data.target_transform);
  if (std::isfinite(data.target_range.min)) json["target_range"]["min"] = data.target_range.min;
  if (std::isfinite(data.target_range.max)) json["target_range"]["max"] = data.target_range.max;
  write(json, "missing", data.cells.missing);
  write(json, "date_format", data.cells.date_format);
  if (data.cells.case_sensitive) json["case_sensitive"] = true;
  return json;
}

Json write_loss(const LossOptions& loss) {
  Json json{{"type", loss_names(loss.type)}};
  if (loss.label_smoothing > 0) json["label_smoothing"] = loss.label_smoothing;
  if (loss.type == LossKind::huber) json["delta"] = loss.delta;
  if (loss.type == LossKind::tweedie) json["power"] = loss.power;
  for (std::size_t i = 0; i < loss.quantile_count; ++i)
    json["quantiles"].push_back(loss.quantiles.at(i));
  return json.size() == 1 ? json["type"] : json;
}

Json write_schedule(const ScheduleOptions& schedule) {
  Json json{{"type", schedule_names(schedule.type)}, {"warmup", schedule.warmup}};
  if (schedule.type == ScheduleKind::constant) return json;
  json["min_rate"] = schedule.min_rate;
  if (schedule.type != ScheduleKind::cosine) json["factor"] = schedule.cut();
  if (schedule.type == ScheduleKind::step) json["every"] = schedule.every;
  if (schedule.type == ScheduleKind::plateau) json["patience"] = schedule.patience;
  return json;
}

Json write_optimizer(const OptimizerOptions& optimizer) {
  Json json{{"type", optimizer_names(optimizer.type)}, {"learning_rate", optimizer.base_rate()}};
  if (optimizer.type == OptimizerKind::sgd) {
    json["momentum"] = optimizer.momentum;
    json["nesterov"] = optimizer.nesterov;
  } else {
    json["beta_1"] = optimizer.beta_1;
    json["beta_2"] = optimizer.beta_2;
    json["epsilon"] = optimizer.epsilon;
  }
  json["lr_decay"] = optimizer.lr_decay;
  json["weight_decay"] = optimizer.decay();
  write(json, "clip_norm", optimizer.clip_norm);
  if (optimizer.schedule.type != ScheduleKind::constant || optimizer.schedule.warmup > 0) {
    json["schedule"] = write_schedule(optimizer.schedule);
  }
  return json;
}

Json write_train(const Spec& spec) {
  const TrainingOptions& training = spec.training;
  Json json{
      {"epochs", training.epochs},
      {"batch_size", training.batch_size == full_batch ? Json("full") : Json(training.batch_size)},
      {"shuffle", training.shuffle}};
  if (const auto& stopping = training.early_stopping) {
    json["early_stopping"] = {{"metric", stopping->metric},
                              {"patience", stopping->patience},
                              {"min_delta", stopping->min_delta}};
    if (stopping->tolerance > 0) json["early_stopping"]["tolerance"] = stopping->tolerance;
  }
  if (training.average > 0) json["average"] = training.average;
  if (training.dtype != Precision::float32) json["dtype"] = precision_names(training.dtype);
  if (spec.calibrate) json["calibrate"] = true;
  if (spec.class_weight.balanced) json["class_weight"] = "balanced";
  write(json, "class_weight", spec.class_weight.by_label);
  return json;
}

Json write_member(const MemberSpec& member, SpecScope scope) {
  Json json{{"weight", member.weight}};
  write(json, "fold", member.fold);
  write(json, "seed", member.seed);
  for (const LayerSpec& layer : member.layers) json["layers"].push_back(write_layer(layer, scope));
  json.update(Json::parse(member.training));
  return json;
}

Json write_threshold(const ThresholdSpec& threshold) {
  using Goal = ThresholdSpec::Goal;
  if (threshold.goal == Goal::fixed) return threshold.value;
  if (threshold.goal == Goal::f1) return "f1";
  if (threshold.goal == Goal::cost)
    return {{"false_positive", threshold.false_positive},
            {"false_negative", threshold.false_negative}};
  return fmt::format("{}>={}", threshold.goal == Goal::precision ? "precision" : "recall",
                     threshold.value);
}

}  // namespace

Json write_layer(const LayerSpec& layer, SpecScope scope) {
  Json json{{"type", layer.type}};
  for (const LayerSpec::Entry& entry : layer.entries) {
    // A model spells out the defaults; a config for people is easier to read without them.
    if (!entry.written && scope == SpecScope::config) continue;
    std::visit([&](const auto& value) { json[entry.key] = value; }, entry.value);
  }
  for (const LayerSpec& inner : layer.layers) json["layers"].push_back(write_layer(inner, scope));
  return json;
}

Json write_spec(const Spec& spec, SpecScope scope) {
  Json json = Json::object();
  write(json, "seed", spec.seed);
  json["data"] = write_data(spec.data, scope);
  for (const LayerSpec& layer : spec.layers) json["layers"].push_back(write_layer(layer, scope));
  if (spec.loss_is_chosen) json["loss"] = write_loss(spec.training.loss);
  json["optimizer"] = write_optimizer(spec.training.optimizer);
  json["train"] = write_train(spec);
  if (spec.ensemble > 1 || spec.members.size() > 1) json["ensemble"] = spec.ensemble;
  for (const MemberSpec& member : spec.members)
    json["members"].push_back(write_member(member, scope));
  if (spec.threshold) json["threshold"] = write_threshold(*spec.threshold);
  if (scope == SpecScope::model) return json;
  for (const Metric metric : spec.metrics) json["metrics"].push_back(metric_names(metric));
  if (spec.init_from) json["init_from"] = spec.init_from->string();
  if (!spec.search.empty()) json["search"] = write_search(spec.search);
  for (const Requirement& gate : spec.require) json["require"].push_back(gate.rule);
  if (spec.output) json["output"] = spec.output->string();
  return json;
}

}  // namespace vnet
