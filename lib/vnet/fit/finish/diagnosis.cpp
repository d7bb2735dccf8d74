#include "vnet/fit/finish/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/fit/finish/measure_health.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

using Advice = std::optional<std::string>;

// A layer with such a share of dead or saturated units has lost much of its use.
constexpr double many_idle_units = 0.4;

// Beyond this skill on its training rows, a network has learned well.
constexpr double ample_skill = 0.9;

// The update ratio of the first step, in the layer that it moves least. For networks that learn
// well, that varies far less than the last layer's does.
constexpr double timid_step = 0.0008;
constexpr double least_good_step = 0.004;
constexpr double most_good_step = 0.04;
constexpr double wild_step = 0.15;

double idle_share(const LayerHealth& layer) { return layer.dead + layer.saturated; }

// Says which layer has the most idle units, if it has more than `share` of them.
std::optional<std::string> idle_units_text(std::span<const LayerHealth> health, double share) {
  const auto worst = std::ranges::max_element(health, {}, idle_share);
  if (worst == health.end() || idle_share(*worst) <= share) return std::nullopt;
  return fmt::format("{:.0f}% of the units of layer {} are {}", 100 * idle_share(*worst),
                     worst->layer, worst->dead > worst->saturated ? "dead" : "saturated");
}

// The flags that `flag_for` gives for each layer and its path, joined by blanks.
std::string flags_for_layers(std::span<const LayerSpec> layers, const std::string& path,
                             const auto& flag_for) {
  std::string flags;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string own = fmt::format("{}.{}", path, i);
    flags += flag_for(layers[i], own);
    flags += flags_for_layers(layers[i].layers, own + ".layers", flag_for);
  }
  return flags;
}

std::string plain_start_flags(const LayerSpec& layer, const std::string& path) {
  const auto is_large = [&](const char* key) {
    return layer.has(key) && !std::holds_alternative<std::string>(layer.at(key)) &&
           std::abs(layer.number(key)) > 1;
  };
  return (is_large("init_scale") ? " --set " + path + ".init_scale=1" : "") +
         (is_large("bias_init") ? " --set " + path + ".bias_init=0" : "");
}

class Diagnosis {
 public:
  Diagnosis(const Prepared& prepared, const Spec& spec, const Ending& ending, const Device& device)
      : prepared_(prepared),
        spec_(spec),
        ending_(ending),
        member_(members_of(spec).front()),
        is_by_hand_(is_by_hand(prepared)),
        layers_path_(spec.members.empty() || spec.members.front().layers.empty()
                         ? "layers"
                         : "members.0.layers"),
        first_(measure_first_health(prepared, spec, device)) {
    std::erase_if(first_, [](const LayerHealth& one) { return !traits_of(one.type).is_affine(); });
    // Momentum makes later steps longer than the first.
    const OptimizerOptions& optimizer = member_.training.optimizer;
    const double drag = optimizer.type == OptimizerKind::sgd ? 1 - optimizer.kept_velocity() : 1;
    for (const LayerHealth& layer : first_) {
      const double step = layer.update_ratio / drag;
      if (step > 0 && (step_ == 0 || step < step_)) step_ = step;
      longest_step_ = std::fmax(longest_step_, step);
    }
  }

  // Each cause also gives the signs of those after it, so the order matters.
  [[nodiscard]] Advice advice() const {
    Advice found = unscaled_numbers(10);
    if (!found && is_by_hand_) found = bad_start();
    // A network that has learned well is told only of gross faults.
    if (ending_.training_skill >= ample_skill && step_ <= wild_step) return found;
    if (!found) found = high_rate();
    if (!found && is_by_hand_) found = fading_gradient();
    if (!found && is_by_hand_) found = low_rate();
    if (!found) found = unscaled_numbers(3);
    return found;
  }

 private:
  // An input is out of scale above `large`, and a target above its square.
  [[nodiscard]] Advice unscaled_numbers(double large) const {
    const Scale scale = spec_.data.scale.value_or(Scale());
    if (spec_.init_from || !scale.is_fixed()) return std::nullopt;
    const Preprocessing& preprocessing = prepared_.preprocessing;
    const Dataset& data = *prepared_.rows.train->sample().data;
    if (data.pixels) {
      const int highest = std::ranges::max(data.pixels->storage());
      if (highest / scale.divisor <= large) return std::nullopt;
      return fmt::format("the inputs go up to {:g}, which is too large; try --set data.scale={}",
                         highest / scale.divisor, highest);
    }
    // This is the median, unless the column is sparse.
    const auto size_of_input = [](const Feature& feature) {
      if (!feature.is_quantity() || feature.is_exposure()) return 0.0;
      const Scaling scaling = feature.input_scaling();
      return std::max(std::abs(scaling.apply(feature.fill)),
                      (scaling.apply(feature.highest) - scaling.apply(feature.lowest)) / 10);
    };
    const Feature& largest = *std::ranges::max_element(preprocessing.features, {}, size_of_input);
    const double size = size_of_input(largest);
    const auto unscaled = [](const std::string& name, double about) {
      return fmt::format(
          "the numbers are not scaled: {} is about {:.3g}, and a network learns from sizes near 1; "
          "try --set data.scale=standard",
          quote(name), about);
    };
    if (size > large || (size > 0 && size < 1 / large / large)) return unscaled(largest.name, size);
    for (std::size_t i = 0; scale.kind == Scale::Kind::none && i < prepared_.target_ranges.size();
         ++i) {
      const auto [low, high] = prepared_.target_ranges[i];
      if (const double reach = std::max(-low, high); reach > large * large)
        return unscaled(preprocessing.targets.columns[i].name, reach);
    }
    return std::nullopt;
  }

  // Replaces each hidden activation that has flat ends.
  [[nodiscard]] std::string rectifier_flags() const {
    std::span<const LayerSpec> hidden = member_.layers;
    while (!hidden.empty() && !traits_of(hidden.back().type).is_affine())
      hidden = hidden.first(hidden.size() - 1);
    return flags_for_layers(
        hidden, layers_path_, [](const LayerSpec& layer, const std::string& at) {
          const auto kind = activation_names.find(layer.type);
          const bool has_flat_ends = kind && std::isfinite(Activation{*kind}.traits().flat_beyond);
          return has_flat_ends ? " --set " + at + "=ReLU" : "";
        });
  }

  [[nodiscard]] Advice bad_start() const {
    std::string flags = flags_for_layers(member_.layers, layers_path_, plain_start_flags);
    const std::optional<std::string> idle = idle_units_text(first_, many_idle_units);
    if (!idle && ending_.has_diverged && !flags.empty())
      return "the first weights are too large; try" + flags;
    if (flags.empty() && std::ranges::any_of(first_, [](const LayerHealth& layer) {
          return layer.saturated > many_idle_units;
        }))
      flags = rectifier_flags();
    if (!idle || flags.empty()) return std::nullopt;
    return fmt::format("{} before the first step; try{}", *idle, flags);
  }

  [[nodiscard]] Advice high_rate() const {
    if (!ending_.has_diverged && step_ < most_good_step) return std::nullopt;
    const std::optional<std::string> idle = idle_units_text(ending_.health, many_idle_units);
    const bool shows_harm = ending_.has_diverged || step_ > wild_step ||
                            ending_.training_skill < -1 || (is_by_hand_ && idle);
    if (!shows_harm) return std::nullopt;
    double factor = 0.1;
    while (step_ * factor > most_good_step) factor /= 10;
    return fmt::format("the learning rate of {:g} is too high{}{}; try{}", rate(), step_text(),
                       idle ? ", and " + *idle : "", rate_flag(factor));
  }

  [[nodiscard]] Advice fading_gradient() const {
    constexpr double faint = 0.01;
    constexpr double fair_skill = 0.3;  // Adam may reach that, since it rescales faint gradients.
    const std::string flags = rectifier_flags();
    if (flags.empty() || longest_step_ < timid_step) return std::nullopt;
    const auto pull = [](const LayerHealth& one) { return one.gradient_norm / one.weight_norm; };
    const double share = pull(first_.front()) / pull(first_.back());
    const bool fades = share > 0 && share < faint;
    if (!fades || ending_.training_skill > fair_skill) return std::nullopt;
    return fmt::format(
        "the gradient fades on its way back, so that layer {} gets only {:.1g} of the last "
        "layer's; try{}",
        first_.front().layer, share, flags);
  }

  [[nodiscard]] Advice low_rate() const {
    const std::span<const Epoch> history = ending_.history;
    if (step_ == 0 || step_ >= timid_step) return std::nullopt;
    if (history.size() > 1 && history.back().loss > history[history.size() / 2 - 1].loss)
      return std::nullopt;
    double factor = 10;
    while (step_ * factor < least_good_step && longest_step_ * factor < wild_step) factor *= 10;
    return fmt::format("the learning rate of {:g} is too low{}; try{}", rate(), step_text(),
                       rate_flag(factor));
  }

  [[nodiscard]] double rate() const { return member_.training.optimizer.base_rate(); }

  [[nodiscard]] std::string step_text() const {
    return step_ > 0 ? fmt::format(": a step moves the weights by {:.2g} of their size", step_)
                     : "";
  }

  [[nodiscard]] std::string rate_flag(double factor) const {
    return fmt::format(" --set optimizer.learning_rate={:g}", rate() * factor);
  }

  const Prepared& prepared_;
  const Spec& spec_;
  const Ending& ending_;
  MemberSettings member_;
  bool is_by_hand_;
  std::string layers_path_;
  Health first_;     // Of the affine layers, with their first weights.
  double step_ = 0;  // The least update ratio among those that move.
  double longest_step_ = 0;
};

}  // namespace

std::optional<std::string> diagnose(const Prepared& prepared, const Spec& spec,
                                    const Ending& ending, const Device& device) {
  if (ending.training_skill >= ample_skill && !idle_units_text(ending.health, many_idle_units))
    return std::nullopt;
  return Diagnosis(prepared, spec, ending, device).advice();
}

}  // namespace vnet
