#include "vnet/engine/nn/trend.hpp"

#include "vnet/engine/nn/input_lookups.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

std::size_t Trend::configure(const Site& site) {
  for (const InputSlope& trend : site.trends) sources_.push_back(trend.input);
  if (sources_.empty()) return site.inputs;
  slopes_ = &declare(site, "slopes", {sources_.size(), site.inputs}, [&](Tensor& slopes) {
    for (std::size_t i = 0; i < slopes.size(); ++i)
      slopes.flat(i) = site.trends[i / site.inputs].slope;
  });
  slopes_->trainable = false;
  slopes_->statistic = true;
  return site.inputs;
}

Signal Trend::lower(Program& program, const Signal& input) {
  if (slopes_ == nullptr) return input;
  return lower_bypass(program, input, sources_, program.parameters().slot(*slopes_).value);
}

}  // namespace vnet
