#pragma once

#include <optional>

#include "vnet/core/notes.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// What `init_from` names: a vnet model, or the bare tensors of a PyTorch `nn.Sequential`.
class StartingWeights {
 public:
  explicit StartingWeights(Path file);

  /// Null for bare tensors.
  [[nodiscard]] const ModelData* model() const { return model_ ? &model_->data() : nullptr; }

  /// Builds the spec's layers with these weights, and warns where PyTorch's defaults differ.
  [[nodiscard]] Members load(const Spec& spec, const Preprocessing& preprocessing,
                             Notes& notes) const;

 private:
  Path file_;
  std::optional<Model> model_;
  Tensors tensors_;
};

}  // namespace vnet
