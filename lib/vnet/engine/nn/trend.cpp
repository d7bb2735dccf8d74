#include "vnet/engine/nn/trend.hpp"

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
  if (routes_.empty()) {
    routes_.assign(program.inputs().rows, {Route::Kind::left_out});
    for (std::size_t i = 0; i < sources_.size(); ++i) routes_[sources_[i]] = {.output = i};
  }
  const Matrix distances = program.new_batch(sources_.size());
  const Matrix rise = program.new_batch(outputs());
  const Signal output = program.signal_after(input, false);
  program.forward(op::Embed{routes_, program.inputs(), distances});
  program.forward(op::Affine{distances, program.parameters().slot(*slopes_).value, {}, rise});
  program.forward(op::Add{input.values, rise, output.values});
  return output;
}

}  // namespace vnet
