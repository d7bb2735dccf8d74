#include "vnet/fit/finish/measure_health.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/core/machine.hpp"
#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/nn/head.hpp"
#include "vnet/engine/train/loop.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

constexpr std::size_t most_health_rows = 512;

// They are spread evenly, since a file may be sorted by its target.
RowList health_rows(const RowList& all) {
  RowList rows(std::min(all.size(), most_health_rows));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = all[i * all.size() / rows.size()];
  return rows;
}

bool has_room_to_measure(Sequential& network) {
  constexpr std::size_t copies_of_weights = 10;
  std::size_t values = copies_of_weights * parameter_count(network);
  for (std::size_t i = 0; i < network.size(); ++i)
    values += 2 * most_health_rows * (network[i].inputs() + network[i].outputs());
  return static_cast<double>(values * sizeof(float)) < memory_limit() / 2;
}

// The inputs of the first layer, which never sees a network's offset.
Array first_inputs(const Sequential& network, const Chunk& sample) {
  const std::optional<std::size_t> offset = network.offset();
  Array inputs = Array::from_shape({sample.rows.size(), network[0].inputs()});
  std::vector<float> row;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    row.resize(sample.data->width());
    sample.data->read_inputs(sample.rows[i], row.data());
    if (offset) row.erase(row.begin() + static_cast<std::ptrdiff_t>(*offset));
    std::ranges::copy(row, &inputs(i, 0));
  }
  return inputs;
}

// The share of the columns in which more than the share `of_rows` pass the test.
double share_of_units(const Array& values, double of_rows, const auto& passes) {
  std::vector<double> counts(values.shape(1));
  for (std::size_t i = 0; i < values.size(); ++i)
    counts[i % counts.size()] += passes(values.flat(i)) ? 1 : 0;
  const double needed = of_rows * static_cast<double>(values.shape(0));
  return static_cast<double>(
             std::ranges::count_if(counts, [&](double count) { return count > needed; })) /
         static_cast<double>(counts.size());
}

double squares_in(const Tensor& tensor) {
  double sum = 0;
  for (const double value : tensor.storage()) sum += value * value;
  return sum;
}

// It changes the network's weights.
class HealthCheck {
 public:
  HealthCheck(Sequential& network, TrainingOptions options, Chunk sample, const Device& device)
      : network_(&network),
        options_(std::move(options)),
        sample_(std::move(sample)),
        device_(device) {
    options_.average = options_.optimizer.lr_decay = 0;
    options_.optimizer.schedule = {};
  }

  Health measure(std::size_t steps) {
    std::ignore = follow_units(*network_, head_of(*network_, options_.loss).layers, "",
                               first_inputs(*network_, sample_));
    measure_gradients();
    measure_updates(steps);
    return health_;
  }

 private:
  // Runs the first `count` layers one by one, and lists those with weights.
  Array follow_units(const Sequential& layers, std::size_t count, const std::string& prefix,
                     Array values) {
    std::size_t first_feeding = health_.size();  // From here on, layers feed the next activation.
    for (std::size_t i = 0; i < count; ++i) {
      Layer& layer = layers[i];
      const std::string index = prefix + std::to_string(i);
      const LayerTraits traits = traits_of(layer.type());
      if (traits.adds_trends) continue;  // It is fitted before training.
      if (const auto* const block = dynamic_cast<const Residual*>(&layer)) {
        values += follow_units(*block, block->size(), index + '.', values);
        first_feeding = health_.size();
        continue;
      }
      if (traits.is_affine()) first_feeding = health_.size();
      if (parameter_count(layer) > 0) {
        health_.push_back({index, layer.type()});
        layers_.push_back(&layer);
      }
      if (const auto kind = activation_names.find(layer.type()))
        count_idle_units(Activation{*kind}.traits(), values,
                         std::exchange(first_feeding, health_.size()));
      values = layer.forward(values, Mode::inference);
    }
    return values;
  }

  void count_idle_units(const ActivationTraits& traits, const Array& inputs, std::size_t first) {
    const double alive =
        share_of_units(inputs, 0, [&](float x) { return !(x <= traits.dead_up_to); });
    const double saturated =
        share_of_units(inputs, 0.5, [&](float x) { return std::abs(x) > traits.flat_beyond; });
    for (LayerHealth& layer : std::span(health_).subspan(first)) {
      layer.dead = 1 - alive;
      layer.saturated = saturated;
    }
  }

  // Sets a figure of each layer to the root of a sum over its learned tensors.
  void set_norms(double LayerHealth::* figure, const auto& squares_of) {
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      double sum = 0;
      for (const NamedParameter& named : layers_[i]->parameters())
        sum += named.parameter->statistic ? 0 : squares_of(*named.parameter);
      health_[i].*figure = std::isfinite(sum) ? std::sqrt(sum) : std::nan("");
    }
  }

  void measure_gradients() {
    const auto backend = make_backend(device_);
    Parameters parameters(*backend, network_->parameters(), 0);
    Pass pass({network_, 1}, parameters, options_.loss,
              {.mode = Mode::training, .capacity = sample_.rows.size()}, *sample_.data);
    pass.run(*sample_.data, sample_.rows, {}, {.samples = sample_.rows.size()});
    parameters.download_gradients();
    set_norms(&LayerHealth::weight_norm,
              [](const Parameter& one) { return squares_in(one.value); });
    set_norms(&LayerHealth::gradient_norm, [](const Parameter& one) {
      return one.gradient.dimension() > 0 ? squares_in(one.gradient) : 0;
    });
  }

  void measure_updates(std::size_t steps) {
    const auto backend = make_backend(device_);
    const Rows rows(sample_.data, sample_.rows);
    Loop loop(*network_, *backend, options_, rows.feed());
    for (std::size_t step = 1; step < steps; ++step) loop.step();
    loop.result().download();
    loop.step();
    set_norms(&LayerHealth::update_ratio, [&](Parameter& one) {
      Tensor change = one.value;
      loop.result().download(one);
      change -= one.value;
      return squares_in(change);
    });
    for (LayerHealth& layer : health_)
      layer.update_ratio =
          layer.weight_norm > 0 ? layer.update_ratio / layer.weight_norm : std::nan("");
  }

  Sequential* network_;
  TrainingOptions options_;
  Chunk sample_;
  Device device_;
  Health health_;
  std::vector<Layer*> layers_;  // Each has its entry in `health_`.
};

Health health_of(Sequential& network, const Prepared& prepared, const Spec& spec,
                 const Device& device, std::size_t steps) {
  const Rows train = prepared.rows.of_members(spec).front().train;
  const Chunk& sample = train->sample();
  if (sample.rows.empty() || !has_room_to_measure(network)) return {};
  // So few rows would not repay a GPU's setting up.
  const Device on_host{device.backend == BackendKind::cuda ? BackendKind::cpu : device.backend,
                       device.threads};
  return HealthCheck(network, members_of(spec).front().training,
                     {sample.data, health_rows(sample.rows)}, on_host)
      .measure(steps);
}

}  // namespace

Health measure_health(const Prepared& prepared, const Spec& spec, const Tensors& weights,
                      const Device& device) {
  // An optimizer's first steps lack its momentum, and Adam's are all of one size.
  constexpr std::size_t steps = 8;
  Spec first = spec;
  first.ensemble = 1;
  Members network = load_members(first, prepared.preprocessing, weights, 1);
  return health_of(network.front(), prepared, spec, device, steps);
}

Health measure_first_health(const Prepared& prepared, const Spec& spec, const Device& device) {
  Members networks = prepared.networks_for(spec);
  return health_of(networks.front(), prepared, spec, device, 1);
}

}  // namespace vnet
