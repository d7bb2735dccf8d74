#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/engine/nn/members.hpp"
#include "vnet/engine/nn/probe.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// The features that have derivatives, which are the columns of numbers.
[[nodiscard]] std::vector<std::size_t> differentiable_features(const Preprocessing& preprocessing);

/// The width of `Internals::hidden`. Refuses a model without a hidden layer.
[[nodiscard]] std::size_t hidden_width(const ModelData& model);

/// What a model's networks know beyond their predictions. One serves one thread at a time.
class Internals {
 public:
  /// All must outlive it.
  Internals(const ModelData& model, Members& members, Parameters& parameters)
      : model_(&model), members_(&members), parameters_(&parameters) {}

  /// Differentiates one value of the predictions by each such feature, in the units of the data.
  /// `numbers` has those features' values, with NaN for a gap, which has no derivative.
  /// `outputs` are the model's own for these inputs.
  [[nodiscard]] Predictions derivatives(const Array& inputs, const Predictions& numbers,
                                        const Array& outputs, std::size_t output);

  /// The last hidden layer's outputs, in the member with the largest weight.
  [[nodiscard]] Array hidden(const Array& inputs);

 private:
  [[nodiscard]] Array input_gradient(const Array& inputs, const Array& output_gradient);

  const ModelData* model_;
  Members* members_;
  Parameters* parameters_;
  std::list<NetworkProbe> probes_;  // Each member gets one at the first derivative.
  std::optional<NetworkProbe> hidden_probe_;
};

}  // namespace vnet
