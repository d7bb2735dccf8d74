#include "vnet/engine/nn/dropout.hpp"

#include "vnet/core/error.hpp"

namespace vnet {

std::size_t Dropout::configure(const Site& site) {
  if (rate_ < 0 || rate_ >= 1) {
    throw Error(Failure::usage, site.place + ".rate is not a share",
                "make it at least 0 and below 1");
  }
  seed_ = site.seed;
  return site.inputs;
}

Signal Dropout::lower(Program& program, const Signal& input) {
  if (!program.training() || rate_ == 0) return input;
  const Signal output = program.signal_after(input, true);
  program.forward(op::Dropout{rate_, seed_, input.values, output.values});
  if (input.gradient) program.backward(op::Dropout{rate_, seed_, input.gradient, input.gradient});
  return output;
}

}  // namespace vnet
