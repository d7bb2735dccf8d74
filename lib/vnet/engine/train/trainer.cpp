#include "vnet/engine/train/trainer.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/engine/train/loop.hpp"

namespace vnet {
namespace {

void check_targets(const Array& inputs, const Array& targets, std::size_t outputs,
                   const LossOptions& loss) {
  const auto is_class = [outputs](float value) {
    return value >= 0 && value < static_cast<float>(outputs) && value == std::floor(value);
  };
  const bool indices = loss.is_cross_entropy() && targets.shape(1) == 1 &&
                       std::ranges::all_of(targets.storage(), is_class);
  if (inputs.shape(0) > 0 && targets.shape(0) == inputs.shape(0) &&
      (targets.shape(1) == outputs || indices))
    return;
  throw Error(
      Failure::usage,
      fmt::format("Trainer::fit got targets of ({}, {}) for {} and {}", targets.shape(0),
                  targets.shape(1), counted(inputs.shape(0), "row"), counted(outputs, "output")),
      "pass a target row for each input row: one column for each output, or one of class indices "
      "from 0");
}

}  // namespace

std::vector<Epoch> Trainer::fit(Sequential& network, const Array& inputs,
                                const Array& targets) const {
  if (options_.batch_size == 0 || options_.optimizer.schedule.every == 0) {
    throw Error(Failure::usage, "Trainer::fit got a batch_size or schedule.every of 0",
                "make it at least 1");
  }
  if (options_.loss.type == LossKind::quantile &&
      (options_.loss.quantile_count == 0 ||
       options_.loss.quantile_count > options_.loss.quantiles.size()))
    throw Error(Failure::usage, "Trainer::fit got a quantile loss without its quantiles",
                "set loss.quantiles and loss.quantile_count");
  check_targets(inputs, targets, network.build({.inputs = inputs.shape(1), .seed = options_.seed}),
                options_.loss);
  const auto data = std::make_shared<Samples>();
  data->inputs = inputs;
  data->targets = targets;
  data->has_class_indices = targets.shape(1) != network.outputs();
  const Feed feed{.chunk_sizes = {data->rows()},
                  .load = [&](std::size_t) { return Feed::Chunk{data, all_rows(data->rows())}; },
                  .prefetch = {},
                  .example = data,
                  .is_resident = true,
                  .ranks = &alone()};

  const auto backend = make_backend(device_);
  Loop loop(network, *backend, options_, feed);
  loop.run({});
  loop.finish();
  return loop.state().history;
}

}  // namespace vnet
