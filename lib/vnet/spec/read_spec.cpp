#include "vnet/spec/read_spec.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "vnet/core/error.hpp"
#include "vnet/spec/config_shape.hpp"
#include "vnet/spec/data_spec.hpp"

// Every value here has been through `conform`, so its type is known to be right.
namespace vnet {
namespace {

const Json& section(const Json& json, const char* key) {
  static const Json absent;
  return json.contains(key) ? json[key] : absent;
}

template <class Value>
void read(const Json& json, const char* key, Value& value) {
  if (json.contains(key)) value = json[key].get<Value>();
}

template <class Value>
void read(const Json& json, const char* key, std::optional<Value>& value) {
  if (json.contains(key)) value = json[key].get<Value>();
}

template <class Target, class Enum, std::size_t count>
void read(const Json& json, const char* key, Target& value, const Names<Enum, count>& names) {
  if (json.contains(key)) value = names.parse(json[key].get<std::string>());
}

// Columns, labels and markers may be written as numbers.
std::string as_text(const Json& json) {
  return json.is_string() ? json.get<std::string>() : compact_json(json);
}

// nlohmann iterates a plain value as a list of one, and null as an empty list.
std::vector<std::string> as_texts(const Json& json) {
  std::vector<std::string> texts;
  for (const Json& item : json) texts.push_back(as_text(item));
  return texts;
}

template <class Value>
ByColumn<Value> by_column(const Json& json, Value (*read_value)(const Json&)) {
  if (json.is_null()) return {};
  if (!json.is_object()) return {{"*", read_value(json)}};
  ByColumn<Value> values;
  for (const auto& [column, value] : json.items()) values.emplace_back(column, read_value(value));
  return values;
}

std::optional<Source> read_source(const Json& json) {
  if (json.is_string()) return Source{json.get<std::string>()};
  if (json.is_array() && !json.empty()) {
    const std::vector<std::string> files = as_texts(json);
    return Source{files.front(), {}, {files.begin() + 1, files.end()}};
  }
  if (json.is_array())
    throw Error(Failure::usage, "data has an empty list of files", "list some, or remove it");
  if (!json.is_object()) return std::nullopt;
  return Source{json["images"].get<std::string>(), json["labels"].get<std::string>()};
}

Holdout read_holdout(const Json& json) {
  return {read_source(json), json.is_number() ? json.get<double>() : 0};
}

SplitSpec read_split(const Json& json) {
  if (!json.is_object() || json.empty()) return {};
  if (json.size() > 1) {
    throw Error(Failure::usage,
                fmt::format("data.split has both {} and {}", json.begin().key(),
                            std::next(json.begin()).key()),
                "choose one of them");
  }
  return {SplitSpec::names.parse(json.begin().key()), as_text(json.front())};
}

char read_separator(const std::string& text) {
  if (same_name(text, "tab") || text == "\\t") return '\t';
  if (same_name(text, "whitespace") || same_name(text, "space")) return ' ';
  if (text.size() == 1 && text.find_first_of("\"\r\n") == std::string::npos) return text[0];
  throw Error(Failure::usage, "data.separator cannot be " + quote(text),
              R"(make it one ASCII character, "tab" or "whitespace")");
}

Dialect read_dialect(const Json& json) {
  Dialect dialect;
  if (json.contains("separator")) dialect.separator = read_separator(as_text(json["separator"]));
  if (json.contains("decimal")) dialect.decimal = as_text(json["decimal"]).front();
  read(json, "header", dialect.header);
  read(json, "skip_rows", dialect.skip_rows);
  read(json, "skip_footer", dialect.skip_footer);
  read(json, "encoding", dialect.encoding);
  read(json, "header_rows", dialect.header_rows);
  read(json, "quotes", dialect.quotes);
  read(json, "pad_rows", dialect.pad_rows);
  if (json.contains("format"))
    dialect.format = text_format_names.parse(json["format"].get<std::string>());
  return dialect;
}

StatisticsSpec read_statistics(const Json& json) {
  if (json.is_boolean()) return {json.get<bool>()};
  StatisticsSpec statistics;
  for (const Json& entry : json) {
    const std::size_t columns = statistics.listed.emplace_back(as_texts(entry)).size();
    if (columns != 1 && columns != 2)
      throw Error(Failure::usage, "data.statistics cannot have " + compact_json(entry),
                  R"(list columns and pairs, as in ["shop", ["shop", "item"]])");
  }
  return statistics;
}

DataSpec read_data(const Json& json) {
  DataSpec data;
  data.train = read_source(section(json, "train"));
  data.validation = read_holdout(section(json, "validation"));
  data.test = read_holdout(section(json, "test"));
  if (data.validation.share + data.test.share >= 1) {
    throw Error(Failure::usage, "data.validation and data.test leave no rows to train on",
                "make the two shares add up to less than 1");
  }
  data.split = read_split(section(json, "split"));
  data.target = as_texts(section(json, "target"));
  read(json, "task", data.task, task_names);
  data.features = as_texts(section(json, "features"));
  data.ignore = as_texts(section(json, "ignore"));
  data.categorical = as_texts(section(json, "categorical"));
  data.text = as_texts(section(json, "text"));
  data.statistics = read_statistics(section(json, "statistics"));
  if (json.contains("positive")) data.positive = as_text(json["positive"]);
  if (json.contains("weight")) data.weight = as_text(json["weight"]);
  if (const Json& scale = section(json, "scale"); !scale.is_null()) {
    data.scale = scale.is_number() ? Scale{Scale::Kind::divide, scale.get<double>()}
                                   : Scale{scale_names.parse(as_text(scale))};
  }
  read(json, "target_transform", data.target_transform, transform_names);
  read(section(json, "target_range"), "min", data.target_range.min);
  read(section(json, "target_range"), "max", data.target_range.max);
  if (data.target_range.min > data.target_range.max)
    throw Error(Failure::usage, "data.target_range has a min above its max", "swap them");
  data.dialect = read_dialect(json);
  data.cells.missing = by_column(section(json, "missing"), as_texts);
  data.cells.date_format = by_column(section(json, "date_format"), as_text);
  read(json, "case_sensitive", data.cells.case_sensitive);
  return data;
}

Setting as_setting(const Json& json, const Shape& shape) {
  if (json.is_boolean()) return json.get<bool>();
  if (!json.is_number()) return as_text(json);
  if (shape.number && shape.number->whole && json >= 0) return json.get<std::uint64_t>();
  return json.get<double>();
}

std::vector<LayerSpec> read_layers(const Json& list, LayerTypes types) {
  std::vector<LayerSpec> layers;
  for (const Json& json : list) {
    LayerSpec& layer = layers.emplace_back(LayerSpec{as_text(json["type"])});
    for (const Field& field : std::ranges::find(types, layer.type, &Variant::type)->fields) {
      if (field.key == "layers") {
        layer.layers = read_layers(section(json, "layers"), types);
      } else if (json.contains(field.key)) {
        layer.entries.push_back({field.key, as_setting(json[field.key], field.shape), true});
      } else if (field.fallback) {
        layer.entries.push_back({field.key, *field.fallback, false});
      }
    }
  }
  return layers;
}

void read_loss(const Json& json, LossOptions& loss) {
  if (json.contains("type") && loss_names.parse(as_text(json["type"])) != loss.type) loss = {};
  read(json, "type", loss.type, loss_names);
  read(json, "label_smoothing", loss.label_smoothing);
  read(json, "delta", loss.delta);
  read(json, "power", loss.power);
  if (!json.contains("quantiles")) return;
  const std::set<double> levels(json["quantiles"].begin(), json["quantiles"].end());
  if (levels.empty() || levels.size() > loss.quantiles.size()) {
    throw Error(Failure::usage, "loss.quantiles has " + counted(levels.size(), "value"),
                fmt::format("list from 1 to {}, such as [0.1, 0.5, 0.9]", loss.quantiles.size()));
  }
  std::ranges::copy(levels, loss.quantiles.begin());
  loss.quantile_count = levels.size();
}

void read_optimizer(const Json& json, OptimizerOptions& optimizer) {
  // The options of one optimizer are no defaults for another.
  if (json.contains("type") && optimizer_names.parse(as_text(json["type"])) != optimizer.type)
    optimizer = {};
  read(json, "type", optimizer.type, optimizer_names);
  read(json, "learning_rate", optimizer.learning_rate);
  read(json, "momentum", optimizer.momentum);
  read(json, "nesterov", optimizer.nesterov);
  read(json, "beta_1", optimizer.beta_1);
  read(json, "beta_2", optimizer.beta_2);
  read(json, "epsilon", optimizer.epsilon);
  read(json, "lr_decay", optimizer.lr_decay);
  read(json, "weight_decay", optimizer.weight_decay);
  read(json, "clip_norm", optimizer.clip_norm);
  const Json& schedule = section(json, "schedule");
  read(schedule, "type", optimizer.schedule.type, schedule_names);
  read(schedule, "warmup", optimizer.schedule.warmup);
  read(schedule, "min_rate", optimizer.schedule.min_rate);
  read(schedule, "factor", optimizer.schedule.factor);
  read(schedule, "every", optimizer.schedule.every);
  read(schedule, "patience", optimizer.schedule.patience);
}

void read_train(const Json& json, TrainingOptions& training) {
  read(json, "epochs", training.epochs);
  if (section(json, "batch_size") == "full") {
    training.batch_size = full_batch;
  } else {
    read(json, "batch_size", training.batch_size);
  }
  read(json, "shuffle", training.shuffle);
  read(json, "average", training.average);
  read(json, "dtype", training.dtype, precision_names);
  if (section(json, "early_stopping") == false) training.early_stopping.reset();
  if (const Json& rule = section(json, "early_stopping"); rule.is_object() || rule == true) {
    EarlyStopping& stopping =
        training.early_stopping ? *training.early_stopping : training.early_stopping.emplace();
    read(rule, "metric", stopping.metric);
    read(rule, "patience", stopping.patience);
    read(rule, "min_delta", stopping.min_delta);
    read(rule, "tolerance", stopping.tolerance);
  }
}

ClassWeights read_class_weights(const Json& json) {
  ClassWeights weights{json.is_string(), {}};
  if (!json.is_object()) return weights;
  for (const auto& [label, weight] : json.items())
    weights.by_label.emplace_back(label, weight.get<double>());
  return weights;
}

std::vector<MemberSpec> read_members(const Json& list, LayerTypes types) {
  if (list.size() > limits::members)
    throw Error(Failure::usage, "members has more than " + counted(limits::members, "entry"),
                "use fewer");
  std::vector<MemberSpec> members;
  for (Json json : list) {
    MemberSpec& member = members.emplace_back();
    read(json, "weight", member.weight);
    read(json, "fold", member.fold);
    read(json, "seed", member.seed);
    member.layers = read_layers(section(json, "layers"), types);
    for (const char* key : {"weight", "fold", "seed", "layers"}) json.erase(key);
    member.training = compact_json(json);
  }
  return members;
}

ThresholdSpec read_threshold(const Json& json) {
  using Goal = ThresholdSpec::Goal;
  if (json.is_number()) return {Goal::fixed, json.get<double>()};
  if (json.is_object())
    return {.goal = Goal::cost,
            .false_positive = json["false_positive"],
            .false_negative = json["false_negative"]};
  const std::string text = ascii_lower(as_text(json));
  if (text == "f1") return {Goal::f1};
  if (text.find(">=") != std::string::npos) {
    const Requirement goal = Requirement::parse(text);
    if (goal.bound >= 0 && goal.bound <= 1) {
      if (goal.metric == "precision") return {Goal::precision, goal.bound};
      if (goal.metric == "recall") return {Goal::recall, goal.bound};
    }
  }
  throw Error(Failure::usage, "threshold cannot be " + quote(text),
              R"(make it a number from 0 to 1, "f1", "precision>=0.9" or "recall>=0.9")");
}

Spec read_checked(const Json& json, LayerTypes layer_types) {
  Spec spec;
  read(json, "seed", spec.seed);
  spec.data = read_data(section(json, "data"));
  spec.layers = read_layers(section(json, "layers"), layer_types);
  if (json.contains("layers") && spec.layers.empty()) {
    throw Error(Failure::usage, "layers is empty",
                "list some layers, or leave the key out to get the default network");
  }
  spec.loss_is_chosen = section(json, "loss").contains("type");
  spec.training = with_keys({}, json);
  read(section(json, "train"), "calibrate", spec.calibrate);
  spec.class_weight = read_class_weights(section(section(json, "train"), "class_weight"));
  spec.members = read_members(section(json, "members"), layer_types);
  spec.ensemble = json.value("ensemble", std::max<std::size_t>(spec.members.size(), 1));
  if (section(json, "recipe") == 1) spec.recipe = RecipeChoice::first;
  if (section(json, "recipe") == "fast") spec.recipe = RecipeChoice::fast;
  spec.search = read_search(section(json, "search"));
  for (const std::string& name : as_texts(section(json, "metrics"))) {
    const Metric metric = metric_names.parse(name);
    if (std::ranges::count(spec.metrics, metric) == 0) spec.metrics.push_back(metric);
  }
  if (json.contains("threshold")) spec.threshold = read_threshold(json["threshold"]);
  if (json.contains("init_from")) spec.init_from = as_text(json["init_from"]);
  for (const std::string& rule : as_texts(section(json, "require"))) {
    spec.require.push_back(Requirement::parse(rule));
  }
  if (json.contains("output")) spec.output = as_text(json["output"]);
  return spec;
}

}  // namespace

TrainingOptions with_keys(TrainingOptions options, const Json& checked) {
  read_loss(section(checked, "loss"), options.loss);
  read_optimizer(section(checked, "optimizer"), options.optimizer);
  read_train(section(checked, "train"), options);
  return options;
}

Spec read_spec(const Config& config, LayerTypes layer_types) {
  try {
    // Without layers, the default recipe will name the optimizer.
    const bool has_layers = !section(config.document(), "layers").is_null();
    const bool untyped = section(config.document(), "optimizer").is_object() &&
                         section(config.document()["optimizer"], "type").is_null();
    const Config typed = has_layers && untyped ? config.with_text("optimizer.type", "SGD") : config;
    return read_checked(conform(typed.document(), config_shape(), layer_types), layer_types);
  } catch (const Error& error) {
    throw error.within(config.name());
  }
}

}  // namespace vnet
