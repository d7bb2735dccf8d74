// The keys at the top of a config, and the functions that follow from all keys together.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/spec/config_shape.hpp"
#include "vnet/spec/foreign_words.hpp"
#include "vnet/spec/key.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet {
namespace keys {
namespace {

Setting as_setting(const Json& json, const Shape& shape) {
  if (json.is_boolean()) return json.get<bool>();
  if (!json.is_number()) return plain_value<std::string>(json);
  if (shape.number && shape.number->whole && json >= 0) return json.get<std::uint64_t>();
  return json.get<double>();
}

void read_layers(const Json& list, std::vector<LayerSpec>& layers, LayerTypes types) {
  for (const Json& json : list) {
    LayerSpec& layer = layers.emplace_back(LayerSpec{json["type"]});
    for (const Field& field : std::ranges::find(types, layer.type, &Variant::type)->fields) {
      if (!json.contains(field.key)) {
        if (field.fallback) layer.entries.push_back({field.key, *field.fallback, false});
      } else if (field.key == "layers") {
        read_layers(json["layers"], layer.layers, types);
      } else {
        layer.entries.push_back({field.key, as_setting(json[field.key], field.shape), true});
      }
    }
  }
}

Json write_layers(const std::vector<LayerSpec>& layers, SpecScope scope) {
  Json list = Json::array();
  for (const LayerSpec& layer : layers) {
    Json json{{"type", layer.type}};
    for (const LayerSpec::Entry& entry : layer.entries) {
      // A model spells out the defaults; a config for people is easier to read without them.
      if (!entry.written && scope == SpecScope::config) continue;
      std::visit([&](const auto& value) { json[entry.key] = value; }, entry.value);
    }
    if (!layer.layers.empty()) json["layers"] = write_layers(layer.layers, scope);
    list.push_back(std::move(json));
  }
  return list;
}

Form<std::vector<LayerSpec>> layers_form() { return {list_of(layer()), read_layers, write_layers}; }

void check_has_layers(const std::vector<LayerSpec>& layers) {
  if (layers.empty())
    throw Error(Failure::usage, "layers is empty",
                "list some layers, or leave the key out to get the default network");
}

Form<std::vector<MemberSpec>> members_form() {
  const Form<MemberSpec> own = section<MemberSpec>({
      key("weight", &MemberSpec::weight, number({.low = 1e-6, .high = 1e6}),
          "Its share of the mean, against the others'; 1 by default.", Written::always),
      key("fold", &MemberSpec::fold, whole(0, limits::members - 1),
          "The fold that judges it, and that it does not train on."),
      key("seed", &MemberSpec::seed, seed(),
          "Tells its random numbers from other members'; its position by default."),
      key("layers", &MemberSpec::layers, layers_form(), "In place of the config's layers."),
  });
  return {list_of(with_training_overrides(own.shape)),
          [own](const Json& list, std::vector<MemberSpec>& members, LayerTypes types) {
            if (list.size() > limits::members)
              throw Error(Failure::usage,
                          "members has more than " + counted(limits::members, "entry"),
                          "use fewer");
            for (Json json : list) {
              own.read(json, members.emplace_back(), types);
              for (const Field& field : own.shape.fields) json.erase(field.key);
              members.back().training = compact_json(json);
            }
          },
          [own](const std::vector<MemberSpec>& members, SpecScope scope) {
            Json list;
            for (const MemberSpec& member : members)
              list.emplace_back(own.write(member, scope)).update(Json::parse(member.training));
            return list;
          }};
}

Json write_ensemble(const Spec& spec) {
  return spec.ensemble > 1 || spec.members.size() > 1 ? Json(spec.ensemble) : Json();
}

/// Never written: the layers and members that it gave are.
Form<RecipeChoice> recipe_form() {
  return form<RecipeChoice>(
      whole(1, 2) | one_of({"fast"}),
      [](const Json& json) {
        if (json == "fast") return RecipeChoice::fast;
        return json == 1 ? RecipeChoice::first : RecipeChoice::second;
      },
      [](RecipeChoice) { return nullptr; });
}

Shape threshold_shape() {
  return number({.low = 0, .high = 1}) | text() |
         object(
             {{"false_positive", above(0), "The cost of a false alarm."},
              {"false_negative", above(0), "The cost of a miss."},
              {"top", number({.low = 0, .high = 1, .includes_low = false, .includes_high = false}),
               "The share of the rows that is taken as positive."}});
}

ThresholdSpec read_threshold(const Json& json) {
  using Goal = ThresholdSpec::Goal;
  if (json.is_number()) return {Goal::fixed, json.get<double>()};
  if (json.is_object() && json.size() != (json.contains("top") ? 1 : 2))
    throw Error(Failure::usage, "threshold cannot be " + compact_json(json),
                "give both costs, false_positive and false_negative, or else only top");
  if (json.contains("top")) return {Goal::top, json["top"].get<double>()};
  if (json.is_object())
    return {.goal = Goal::cost,
            .false_positive = json["false_positive"],
            .false_negative = json["false_negative"]};
  const std::string text = ascii_lower(json.get<std::string>());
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

Json write_threshold(const ThresholdSpec& threshold) {
  using Goal = ThresholdSpec::Goal;
  if (threshold.goal == Goal::fixed) return threshold.value;
  if (threshold.goal == Goal::f1) return "f1";
  if (threshold.goal == Goal::top) return {{"top", threshold.value}};
  if (threshold.goal == Goal::cost)
    return {{"false_positive", threshold.false_positive},
            {"false_negative", threshold.false_negative}};
  return fmt::format("{}>={}", threshold.goal == Goal::precision ? "precision" : "recall",
                     threshold.value);
}

Form<std::vector<Metric>> metrics_form() {
  return form<std::vector<Metric>>(
      one_or_more(one_of(metric_names.all())),
      [](const Json& names) {
        std::vector<Metric> metrics;
        for (const Json& name : names) {
          const Metric metric = metric_names.parse(name.get<std::string>());
          if (std::ranges::count(metrics, metric) == 0) metrics.push_back(metric);
        }
        return metrics;
      },
      [](const std::vector<Metric>& metrics) {
        Json names;
        for (const Metric metric : metrics) names.push_back(metric_names(metric));
        return names;
      });
}

Form<Search> search_form() {
  const Shape bound = number({.low = -1e15, .high = 1e15});
  const Shape range = object(
      {{"min", bound, "Whole values are drawn if both ends are whole.", {}, "give both ends"},
       {"max", bound, "It can be drawn too.", {}, "give both ends"},
       {"log", flag(), "Draws evenly on a logarithmic scale."}});
  return form<Search>(map_of(list_of(anything()) | range), read_search, write_search);
}

Form<std::vector<Requirement>> gates_form() {
  return form<std::vector<Requirement>>(
      one_or_more(text()),
      [](const Json& rules) {
        std::vector<Requirement> gates;
        for (const Json& rule : rules) gates.push_back(Requirement::parse(rule.get<std::string>()));
        return gates;
      },
      [](const std::vector<Requirement>& gates) {
        Json rules;
        for (const Requirement& gate : gates) rules.push_back(gate.rule);
        return rules;
      });
}

// Never written, since a run resolves it into layers.
Form<std::vector<std::size_t>> widths_form() {
  return form<std::vector<std::size_t>>(
      one_or_more(whole(1, limits::layer_width)),
      [](const Json& json) {
        return (json.is_array() ? json : Json::array({json})).get<std::vector<std::size_t>>();
      },
      [](const std::vector<std::size_t>&) { return Json(); });
}

Keys<Spec> spec_keys() {
  const Form<Spec> ignored{text(), [](auto&&...) {}, [](auto&&...) { return Json(); }};
  const Keys<Spec> network{
      key("$schema", ignored, "For editors; vnet ignores it."),
      key("seed", &Spec::seed, seed(), "Drives splits, shuffles, dropout and initial weights."),
      key("data", &Spec::data, data_form(), "Where the rows are and what they mean.",
          Written::always),
      key("layers", &Spec::layers, checked(layers_form(), check_has_layers),
          "The network, from input to output."),
      key("hidden_layers", &Spec::hidden_layers, widths_form(),
          "In place of layers: the widths of the plain network's hidden layers."),
  };
  const Keys<Spec> blend{
      written_as(write_ensemble, key("ensemble", &Spec::ensemble, whole(1, limits::members),
                                     "How many networks are trained and averaged.")),
      key("folds", &Spec::folds, whole(3, limits::members),
          "An ensemble cuts its training rows into at least so many folds."),
      key("members", &Spec::members, members_form(),
          "Networks that differ, each with the keys that it overrides."),
      key("recipe", &Spec::recipe, recipe_form(), "Which defaults a config without layers gets."),
      key("threshold", &Spec::threshold,
          form<ThresholdSpec>(threshold_shape(), read_threshold, write_threshold),
          "For two classes: a number, f1, precision>=X, recall>=X, the costs of mistakes or a top "
          "share."),
  };
  const auto run = config_only<Spec>({
      key("metrics", &Spec::metrics, metrics_form(), "What is reported."),
      key("init_from", &Spec::init_from, file_path(), "A safetensors file of starting weights."),
      key("search", &Spec::search, search_form(),
          "What vnet tune varies: paths as in --set, with their values."),
      key("require", &Spec::require, gates_form(), "Gates, such as test_accuracy>=0.87."),
      key("output", &Spec::output, file_path(), "Where the model goes."),
  });
  return network + training_keys() + blend + run;
}

const Form<Spec>& spec_form() {
  static const Form<Spec> spec = section(spec_keys());
  return spec;
}

}  // namespace
}  // namespace keys

const Shape& config_shape() { return keys::spec_form().shape; }

Spec read_spec(const Config& config, LayerTypes layer_types, const Review& review) try {
  Json json = config.document();
  // Without layers, the default recipe will name the optimizer.
  if (!json["layers"].is_null() && json["optimizer"].is_object() &&
      json["optimizer"]["type"].is_null() && !key_with_type(json["optimizer"]))
    json["optimizer"]["type"] = optimizer_names(OptimizerKind::sgd);
  Faults faults;
  json = conform(json, config_shape(), layer_types, faults);
  Spec spec;
  // Some rules are checked only as a key is read. Those of `data` are many, so each is read alone.
  const auto read = [&](const JsonSteps& steps, const Json& part, Spec& into) {
    const auto is_within = [&](const Fault& fault) {
      return std::ranges::mismatch(steps, fault.steps).in1 == steps.end();
    };
    if (std::ranges::any_of(faults, is_within)) return;
    try {
      keys::spec_form().read(part, into, layer_types);
    } catch (const Error& error) {
      faults.push_back({steps, error});
    }
  };
  const Json data = json.value("data", Json::object());
  for (const auto& [key, value] : data.items()) {
    Spec unused;
    read(JsonSteps{std::string("data"), key}, Json{{"data", Json{{key, value}}}}, unused);
  }
  for (const auto& [key, value] : json.items()) read({key}, Json{{key, value}}, spec);
  if (review) review(json, faults);
  if (!faults.empty()) throw config.error_for(faults);
  if (!json.contains("ensemble")) spec.ensemble = std::max<std::size_t>(spec.members.size(), 1);
  return spec;
} catch (const Error& error) {
  throw error.within(config.name());
}

TrainingOptions with_keys(TrainingOptions options, const Json& checked) {
  static const keys::Read<Spec> read = keys::section(keys::training_keys()).read;
  Spec spec;
  spec.training = std::move(options);
  read(checked, spec, {});
  return spec.training;
}

Json write_spec(const Spec& spec, SpecScope scope) { return keys::spec_form().write(spec, scope); }

Json write_layer(const LayerSpec& layer, SpecScope scope) {
  return keys::write_layers({layer}, scope).front();
}

}  // namespace vnet
