#include "vnet/engine/train/pass.hpp"

namespace vnet {

Pass::Pass(std::span<Sequential> members, Parameters& parameters, const LossOptions& loss,
           const Program::Options& options, const Samples& example, std::span<const double> weights)
    : program_(parameters, options), head_(head_of(members.front(), loss)) {
  const Signal input = program_.new_signal(members.front().inputs(), false);
  const Signal output = lower_mean(members, weights, loss, program_, input);
  inputs_ = input.values;
  outputs_ = output.values;
  if (example.targets.shape(1) > 0) {
    targets_ = program_.new_batch(example.targets.shape(1));
    if (program_.training() && example.weights.shape(1) > 0) weights_ = program_.new_batch(1);
    losses_ = program_.new_batch(1);
    program_.forward(op::Loss{loss, outputs_, targets_, weights_, output.gradient, losses_,
                              example.has_class_indices && outputs_.rows > 1});
  }
  program_.seal();
}

std::array<op::Gather, 3> Pass::gathers_from(const Samples& data) const {
  const RowSource inputs = data.pixels
                               ? RowSource{.bytes = data.pixels->data(), .divisor = data.divisor}
                               : RowSource{.floats = data.inputs.data()};
  return {{{inputs, {}, {}, inputs_},
           {{data.targets.data()}, {}, {}, targets_},
           {{data.weights.data()}, {}, {}, weights_}}};
}

void Pass::make_resident(const Samples& data) {
  for (const op::Gather& gather : gathers_from(data)) {
    if (gather.output)
      kept_.push_back(program_.parameters().backend().make_resident(
          gather.source.bytes_of(data.rows(), gather.output.rows)));
  }
}

void Pass::run(const Samples& data, std::span<const std::uint32_t> rows,
               std::span<const std::uint32_t> upcoming, const Step& step) {
  program_.begin(step);
  for (const op::Gather& gather : gathers_from(data)) {
    const Operation operation = op::Gather{gather.source, rows, upcoming, gather.output};
    if (gather.output && !rows.empty()) program_.parameters().backend().run({&operation, 1});
  }
  program_.run_forward();
  if (program_.training()) program_.run_backward();
}

}  // namespace vnet
