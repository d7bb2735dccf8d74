// The keys of a config's `loss`, `optimizer` and `train`.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "vnet/core/error.hpp"
#include "vnet/spec/key.hpp"

namespace vnet::keys {
namespace {

/// One loss, optimizer or schedule. Without a name, the keys allowed while no type is given.
template <class Options>
struct Type {
  std::string name;
  std::string alias{};
  Keys<Options> keys{};
};

/// What becomes of the options so far when a member names another type.
enum class OnNewType : std::uint8_t { reset, keep };

/// An object whose `type` picks its keys, or just that name.
template <class Options>
Form<Options> typed_section(auto names, OnNewType on_new_type, std::vector<Type<Options>> types) {
  std::vector<Variant> variants;
  const auto forms = std::make_shared<std::map<std::string, Form<Options>>>();
  for (Type<Options>& type : types) {
    Form<Options>& keys = (*forms)[type.name] = section(std::move(type.keys));
    variants.push_back({type.name, std::move(keys.shape.fields), type.alias});
  }
  return {typed(std::move(variants)),
          [=](const Json& json, Options& options, LayerTypes layer_types) {
            const std::string name = json.value("type", "");
            if (const auto type = names.find(name); type && *type != options.type) {
              if (on_new_type == OnNewType::reset) options = {};
              options.type = *type;
            }
            forms->at(name).read(json, options, layer_types);
          },
          [=](const Options& options, SpecScope scope) {
            Json json{{"type", names(options.type)}};
            json.update(forms->at(names(options.type)).write(options, scope));
            return json.size() == 1 ? json["type"] : json;
          }};
}

Key<LossOptions> quantiles_key() {
  const Shape level = number({.low = 0, .high = 1, .includes_low = false, .includes_high = false});
  const auto read = [](const Json& json, LossOptions& loss, LayerTypes) {
    const std::set<double> levels(json.begin(), json.end());
    if (levels.empty() || levels.size() > loss.quantiles.size()) {
      throw Error(Failure::usage, "loss.quantiles has " + counted(levels.size(), "value"),
                  fmt::format("list from 1 to {}, such as [0.1, 0.5, 0.9]", loss.quantiles.size()));
    }
    std::ranges::copy(levels, loss.quantiles.begin());
    loss.quantile_count = levels.size();
  };
  const auto write = [](const LossOptions& loss, SpecScope) {
    Json json;
    for (std::size_t i = 0; i < loss.quantile_count; ++i) json.push_back(loss.quantiles.at(i));
    return json;
  };
  return key<LossOptions>("quantiles", {one_or_more(level), read, write},
                          "The quantiles to predict.", "list them, such as [0.1, 0.5, 0.9]");
}

Form<LossOptions> loss_form() {
  const auto smoothing = key("label_smoothing", &LossOptions::label_smoothing, fraction(),
                             "Moves targets towards uniform.");
  std::vector<Type<LossOptions>> types{{.name = "", .keys = {smoothing}}};
#define VNET_CONFIG(...) __VA_ARGS__
#define VNET_LOSS(kind, loss_name, config, ...) \
  types.push_back({.name = (loss_name), VNET_CONFIG config});
#include <nlohmann/json.hpp>

#include "vnet/spec/losses.inc"
#undef VNET_LOSS
#undef VNET_CONFIG
  return typed_section(loss_names, OnNewType::reset, std::move(types));
}

Form<ScheduleOptions> schedule_form() {
  using Options = ScheduleOptions;
  const auto warmup = key("warmup", &Options::warmup, at_least(0),
                          "Epochs over which the rate rises from zero.", Written::always);
  const auto floor =
      key("min_rate", &Options::min_rate, at_least(0), "The lowest rate.", Written::always);
  const auto factor =
      written_as(&Options::cut, key("factor", &Options::factor,
                                    number({.low = 0, .high = 1, .includes_low = false}),
                                    "What each cut multiplies the rate by."));
  const auto every =
      key("every", &Options::every, whole(1), "Epochs between cuts.", Written::always);
  const auto patience = key("patience", &Options::patience, whole(0),
                            "Epochs without a gain to let pass.", Written::always);
  return typed_section<Options>(
      schedule_names, OnNewType::keep,
      {{"", {}, {warmup}},
       {schedule_names(ScheduleKind::constant), {}, {warmup}},
       {schedule_names(ScheduleKind::cosine), {}, {warmup, floor}},
       {schedule_names(ScheduleKind::step), {}, {warmup, floor, factor, every}},
       {schedule_names(ScheduleKind::exponential), {}, {warmup, floor, factor}},
       {schedule_names(ScheduleKind::plateau), {}, {warmup, floor, factor, patience}}});
}

/// Where an optimizer's own keys are written: early in a config, and last in a member.
enum class OwnKeys : std::uint8_t { after_rate, last };

Form<OptimizerOptions> optimizer_form(OwnKeys place) {
  using Options = OptimizerOptions;
  const Keys<Options> rate{
      written_as(&Options::base_rate, key("learning_rate", &Options::learning_rate, at_least(0),
                                          "The rate before decay and schedule.")),
  };
  const auto momentum = written_as(
      &Options::kept_velocity,
      key("momentum", &Options::momentum, fraction(), "The share of the velocity that is kept."));
  const Keys<Options> muon{
      momentum,
      key("steps", &Options::steps, whole(1, 99), "Of the iteration that orthogonalises an update.",
          Written::always),
      key("adam_learning_rate", &Options::adam_learning_rate, at_least(0),
          "AdamW's rate, for all but the hidden layers' weights.", Written::always),
  };
  const Keys<Options> sgd{
      momentum,
      key("nesterov", &Options::nesterov, flag(), "Looks one step ahead.", Written::always),
  };
  const Keys<Options> adam{
      key("beta_1", &Options::beta_1, fraction(), "Decay of the gradient's mean.", Written::always),
      key("beta_2", &Options::beta_2, fraction(), "Decay of its mean square.", Written::always),
      key("epsilon", &Options::epsilon, at_least(1e-30), "Added to the denominator.",
          Written::always),
  };
  const Keys<Options> common{
      key("lr_decay", &Options::lr_decay, at_least(0), "Divides the rate by 1 + lr_decay * step.",
          Written::always),
      written_as(&Options::decay, key("weight_decay", &Options::weight_decay, at_least(0),
                                      "L2 penalty; decoupled in AdamW and Muon.")),
      key("clip_norm", &Options::clip_norm, above(0),
          "The most that the norm of all gradients may be."),
      key("schedule", &Options::schedule, schedule_form(), "How the rate changes over the run."),
  };
  const auto ard = key("ard", &Options::ard, flag(), "Gives each input a penalty of its own.");
  const auto with = [&](const Keys<Options>& own) {
    return place == OwnKeys::last ? rate + common + own : rate + own + common;
  };
  return typed_section<Options>(optimizer_names, OnNewType::reset,
                                {{"", {}, with(sgd + adam)},
                                 {optimizer_names(OptimizerKind::sgd), {}, with(sgd)},
                                 {optimizer_names(OptimizerKind::adam), {}, with(adam)},
                                 {optimizer_names(OptimizerKind::adamw), {}, with(adam)},
                                 {optimizer_names(OptimizerKind::muon), {}, with(muon + adam)},
                                 {optimizer_names(OptimizerKind::ridge), {}, {ard}}});
}

Form<std::size_t> batch_size_form() {
  return form<std::size_t>(
      whole(1) | one_of({"full"}),
      [](const Json& json) { return json == "full" ? full_batch : json.get<std::size_t>(); },
      [](std::size_t rows) { return rows == full_batch ? Json("full") : Json(rows); });
}

/// With the `fixed` keys, and those that a member may override.
Form<std::optional<EarlyStopping>> stopping_form(const Keys<EarlyStopping>& fixed) {
  using Rule = std::optional<EarlyStopping>;
  const Keys<EarlyStopping> own{
      key("patience", &EarlyStopping::patience, whole(0), "Epochs without a gain before stopping.",
          Written::always),
      key("min_delta", &EarlyStopping::min_delta, at_least(0), "The least change that is a gain.",
          Written::always),
      key("tolerance", &EarlyStopping::tolerance, at_least(0),
          "Prefers a later epoch that is worse by at most this share."),
  };
  const Form<EarlyStopping> keys = section(fixed + own);
  return {keys.shape | flag(),
          [read = keys.read](const Json& json, Rule& rule, LayerTypes types) {
            if (json == false) return rule.reset();
            read(json, rule ? *rule : rule.emplace(), types);
          },
          form_of<Rule>(keys).write};
}

Form<Augmentation> augmentation_form() {
  return section<Augmentation>({
      key("shift", &Augmentation::shift, whole(0, 1'000), "Moves images by up to so many pixels."),
      key("flip", &Augmentation::flip, flag(), "Mirrors half of the images from left to right."),
      key("swap", &Augmentation::swap, fraction(),
          "The chance that a table's cell is replaced by another row's."),
  });
}

/// The keys of `train` that a member may override.
Keys<TrainingOptions> loop_keys(Form<std::optional<EarlyStopping>> stopping) {
  using Options = TrainingOptions;
  return {
      key("epochs", &Options::epochs, whole(0, 1e9), "Passes over the training rows.",
          Written::always),
      key("batch_size", &Options::batch_size, batch_size_form(), "Rows in a step.",
          Written::always),
      key("shuffle", &Options::shuffle, flag(), "Draws a new order every epoch.", Written::always),
      key("early_stopping", &Options::early_stopping, std::move(stopping),
          "Stops when a metric stalls and keeps the best epoch."),
      key("average", &Options::average, at_least(0),
          "Keeps the weights' running average over this many epochs."),
      key("augment", &Options::augment, augmentation_form(),
          "Varies each training sample anew in every epoch."),
  };
}

Form<ClassWeights> class_weight_form() {
  return form<ClassWeights>(
      one_of({"balanced"}) | map_of(at_least(0)),
      [](const Json& json) -> ClassWeights {
        if (json.is_string()) return {true, {}};
        ClassWeights weights;
        for (const auto& [label, weight] : json.items())
          weights.by_label.emplace_back(label, weight.get<double>());
        return weights;
      },
      [](const ClassWeights& weights) {
        Json json = weights.balanced ? Json("balanced") : Json();
        for (const auto& [label, weight] : weights.by_label) json[label] = weight;
        return json;
      });
}

Key<Spec> train_key() {
  // The history of an ensemble is the mean of its members', so all watch one metric.
  const auto metric = key("metric", &EarlyStopping::metric, text(),
                          "What is watched; val_loss by default.", Written::always);
  const Keys<TrainingOptions> precision{
      key("dtype", &TrainingOptions::dtype, precision_names,
          "The precision of matrix products in training."),
  };
  const Keys<Spec> classes{
      key("calibrate", &Spec::calibrate, flag(),
          "Fits the confidence of a classifier, or the total of a Poisson or Tweedie model."),
      key("class_weight", &Spec::class_weight, class_weight_form(), "Weighs rows by their class."),
  };
  const auto loop = within(&Spec::training, loop_keys(stopping_form({metric})) + precision);
  return key("train", section(loop + classes), "The training loop.");
}

/// Without a `type`, the loss follows from the task.
Key<Spec> loss_key() {
  Form<LossOptions> loss = loss_form();
  const auto read = [read = loss.read](const Json& json, Spec& spec, LayerTypes types) {
    read(json, spec.training.loss, types);
    spec.loss_is_chosen = json.contains("type");
  };
  const auto write = [write = loss.write](const Spec& spec, SpecScope scope) {
    return spec.loss_is_chosen ? write(spec.training.loss, scope) : Json();
  };
  return key<Spec>("loss", {std::move(loss.shape), read, write}, "What training minimises.");
}

}  // namespace

Keys<Spec> training_keys() {
  const auto optimizer =
      key("optimizer", &TrainingOptions::optimizer, optimizer_form(OwnKeys::after_rate),
          "How weights are updated.", Written::always);
  return Keys<Spec>{loss_key()} + within(&Spec::training, {optimizer}) + Keys<Spec>{train_key()};
}

Shape with_training_overrides(Shape member) {
  member.fields.push_back({"loss", loss_form().shape, "Overrides keys of the config's loss."});
  member.fields.push_back({"optimizer", optimizer_form(OwnKeys::last).shape,
                           "Overrides keys of the config's optimizer."});
  member.fields.push_back({"train", section(loop_keys(stopping_form({}))).shape,
                           "Overrides keys of the config's training loop."});
  return member;
}

}  // namespace vnet::keys
