#include "vnet/engine/nn/embedding.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/engine/nn/input_lookups.hpp"

namespace vnet {

Parameter* Embedding::declare_table(const Site& site, Route::Kind kind, std::size_t entries) {
  const bool numbers = kind == Route::Kind::number;
  const std::size_t width = numbers ? options_.number_width : options_.category_width;
  if (entries == 0 || width == 0) return nullptr;
  const auto draw = [&](Tensor& table) {
    Random random(derive_seed(site.seed, SeedUse::layer, numbers ? 0 : 1));
    float* value = table.data();
    for (const Route& route : routes_) {
      if (route.kind != kind) continue;
      // A number starts as a random walk, whose reach does not depend on its count of bins.
      const double deviation = numbers ? 0.125 * std::min(options_.rate_factor, 4.0F) /
                                             std::sqrt(static_cast<double>(route.entries))
                                       : 0.1;
      for (std::size_t i = 0; i < route.entries * width; ++i)
        *value++ = static_cast<float>(deviation * random.normal());
    }
  };
  Parameter& table = declare(site, numbers ? "steps" : "categories", {entries, width}, draw);
  table.trainable = options_.trainable;
  table.is_sparse = options_.is_sparse && !numbers;
  // A category's vector moves alone, where a number's is the sum of many steps that all move.
  table.rate_factor = options_.rate_factor * (numbers ? 1.0F : 3.0F);
  return &table;
}

std::size_t Embedding::configure(const Site& site) {
  if (site.routes.size() != site.inputs) {
    throw Error(Failure::usage, site.place + " is an Embedding, which reads the data's columns",
                "make it the first layer, and have only one");
  }
  routes_ = site.routes;
  if (!options_.passes_target_encodings)
    std::ranges::fill(std::span(routes_).last(site.target_encodings), Route{Route::Kind::left_out});
  for (std::size_t i = 1; options_.takes_unsquashed && i < routes_.size(); ++i) {
    if (routes_[i].is_unsquashed) std::swap(routes_[i].kind, routes_[i - 1].kind);
  }
  std::size_t outputs = 0;
  std::size_t steps = 0;
  std::size_t categories = 0;
  for (Route& route : routes_) {
    if (route.kind == Route::Kind::left_out) continue;
    const bool is_number = route.kind == Route::Kind::number;
    std::size_t& entries = is_number ? steps : categories;
    route.first_entry = entries;
    route.output = outputs;
    entries += route.entries;
    outputs += route.kind == Route::Kind::copy ? 1
               : is_number                     ? options_.number_width
                                               : options_.category_width;
  }
  if (outputs == 0)
    throw Error(Failure::usage, site.place + " is an Embedding that leaves every column out",
                "give it a category_width");
  steps_ = declare_table(site, Route::Kind::number, steps);
  categories_ = declare_table(site, Route::Kind::category, categories);
  return outputs;
}

Signal Embedding::lower(Program& program, const Signal& input) {
  const bool learns = steps_ != nullptr || categories_ != nullptr;
  if (!learns && outputs() == inputs()) return input;
  Parameters& parameters = program.parameters();
  const Signal output =
      program.new_signal(outputs(), program.training() ? options_.trainable && learns
                                                       : static_cast<bool>(input.gradient));
  op::Embed forward{routes_, input.values, output.values};
  if (steps_ != nullptr) {
    forward.steps = parameters.slot(*steps_).value;
    forward.sums = program.new_matrix(forward.steps.rows, forward.steps.columns);
  }
  if (categories_ != nullptr) forward.categories = parameters.slot(*categories_).value;
  lower_lookup(program, forward, input, output);

  const auto gradient_of = [&](const Parameter* table) {
    return table != nullptr ? parameters.gradient(*table) : Matrix{};
  };
  if (output.gradient && program.training()) {
    program.backward(op::EmbedGradient{forward, output.gradient, gradient_of(steps_),
                                       gradient_of(categories_),
                                       options_.is_sparse && program.updates()});
  }
  return output;
}

}  // namespace vnet
