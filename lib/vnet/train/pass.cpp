#include "vnet/train/pass.hpp"

#include <array>

namespace vnet {

Pass::Pass(std::span<Sequential> members, Parameters& parameters, const LossOptions& loss,
           const Program::Options& options, const Dataset& example)
    : program_(parameters, options), head_(head_of(members.front(), loss)) {
  const Signal input = program_.new_signal(members.front().inputs(), false);
  const Signal output = lower_mean(members, head_.layers, program_, input);
  inputs_ = input.values;
  outputs_ = output.values;
  if (example.targets.shape(1) > 0) {
    targets_ = program_.new_batch(example.targets.shape(1));
    if (program_.training() && example.weights.shape(1) > 0) weights_ = program_.new_batch(1);
    program_.forward(
        op::Loss{loss, outputs_, targets_, weights_, output.gradient, program_.new_batch(1)});
  }
  program_.seal();
}

void Pass::run(const Dataset& data, std::span<const std::uint32_t> rows,
               std::span<const std::uint32_t> upcoming, const Step& step) {
  const RowSource inputs = data.pixels
                               ? RowSource{.bytes = data.pixels->data(), .divisor = data.divisor}
                               : RowSource{.floats = data.inputs.data()};
  const std::array<Operation, 3> gathers{
      op::Gather{inputs, rows, upcoming, inputs_},
      op::Gather{{data.targets.data()}, rows, upcoming, targets_},
      op::Gather{{data.weights.data()}, rows, upcoming, weights_}};
  program_.begin(step);
  if (!rows.empty())
    program_.parameters().backend().run(std::span(gathers).first(weights_ ? 3 : targets_ ? 2 : 1));
  program_.run_forward();
  if (program_.training()) program_.run_backward();
}

}  // namespace vnet
