#include "vnet/fit/finish/corrections.hpp"

#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/nn/layer_traits.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// Whether the outputs are proportional to the weights of the last affine layer.
bool ends_in_an_affine_layer(const Sequential& network) {
  const std::optional<std::size_t> last = network.last_affine();
  for (std::size_t i = last.value_or(0) + 1; i < network.size(); ++i) {
    const LayerTraits traits = traits_of(network[i].type());
    if (!traits.passes_through && !traits.adds_trends) return false;
  }
  return last && network[*last].parameters().front().parameter->trainable;
}

bool ends_in_biases(const Sequential& network) {
  return ends_in_an_affine_layer(network) &&
         network[network.last_affine().value()].parameters().size() > 1;
}

double best_factor(const Prepared& prepared, const OutOfFold& folds, bool is_absolute) {
  constexpr std::size_t tenths = 10;
  // This pseudo-Huber loss is square up to about half a spread, so no one shock sets the factor.
  constexpr double knee = 0.5;
  const OutputFrames frames(prepared.preprocessing);
  std::array<double, tenths + 1> losses{};
  std::vector<float> outputs;
  folds.for_each_slice([&](const OutOfFold::Slice& slice) {
    for (std::size_t i = 0; i < slice.rows.size(); ++i) {
      const std::uint32_t row = slice.rows[i];
      outputs.assign(&slice.outputs(i, 0), &slice.outputs(i, 0) + slice.outputs.shape(1));
      frames.frame(&slice.data.inputs(row, 0), outputs);
      for (std::size_t j = 0; j < outputs.size() * losses.size(); ++j) {
        const std::size_t tried = j % losses.size();
        const std::size_t target = j / losses.size();
        const double error =
            slice.data.targets(row, target) - static_cast<double>(tried) / tenths * outputs[target];
        if (!std::isnan(error))
          losses.at(tried) +=
              slice.data.weights(row, 0) *
              (is_absolute ? std::abs(error) : std::sqrt(error * error + knee * knee));
      }
    }
  });
  return static_cast<double>(std::ranges::min_element(losses) - losses.begin()) / tenths;
}

}  // namespace

void damp_departures(Members& networks, const Prepared& prepared, OutOfFold& folds) {
  const LossOptions& loss = prepared.spec.training.loss;
  if (prepared.preprocessing.panel() == nullptr || prepared.spec.training.epochs == 0 ||
      loss.has_log_link() || loss.type == LossKind::quantile ||
      !std::ranges::all_of(networks, ends_in_an_affine_layer))
    return;
  const double factor = best_factor(prepared, folds, loss.type == LossKind::mean_absolute_error);
  for (const Sequential& network : networks)
    scale_parameters(network[network.last_affine().value()], factor);
  folds.scale_outputs(factor);
}

void restore_mean(Members& networks, const Spec& spec, OutOfFold& folds) {
  const auto has_mean_loss = [](const auto& of) {
    return of.training.loss.type == LossKind::mean_squared_error;
  };
  if (!has_mean_loss(spec) || spec.training.epochs == 0 ||
      std::ranges::all_of(members_of(spec), has_mean_loss) ||
      !std::ranges::all_of(networks, ends_in_biases))
    return;
  std::vector<double> shifts(networks.front().outputs());
  std::vector<double> weights(shifts.size(), std::numeric_limits<double>::min());
  folds.for_each_slice([&](const OutOfFold::Slice& slice) {
    for (std::size_t i = 0; i < slice.outputs.size(); ++i) {
      const std::size_t row = slice.rows[i / shifts.size()];
      const std::size_t target = i % shifts.size();
      const double error = slice.data.targets(row, target) - slice.outputs.flat(i);
      const double weight = slice.data.weights.size() > 0 ? slice.data.weights(row, 0) : 1;
      if (std::isnan(error)) continue;
      shifts[target] += weight * error;
      weights[target] += weight;
    }
  });
  std::ranges::transform(shifts, weights, shifts.begin(), std::divides{});
  for (const Sequential& network : networks)
    shift_biases(network[network.last_affine().value()], shifts);
  folds.shift_outputs(shifts);
}

}  // namespace vnet
