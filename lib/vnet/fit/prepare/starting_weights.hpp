#pragma once

#include <optional>

#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/engine/nn/members.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// What `init_from` names: a vnet model, or the bare tensors of a PyTorch `nn.Sequential`.
class StartingWeights {
 public:
  explicit StartingWeights(Path file);

  /// Null for bare tensors.
  [[nodiscard]] const ModelData* model() const { return model_ ? &model_->data() : nullptr; }

  /// The config, with the model's own merged under it. `request` is the config as it was read.
  [[nodiscard]] Config inherited_by(const Config& config, const Spec& request, Notes& notes) const;

  /// Gives the model levels for the common categories of these rows that it lacks.
  void add_categories(const Table& table, const RowList& rows, Notes& notes);

  /// Builds the spec's layers with these weights.
  [[nodiscard]] Members load(const Spec& spec, const Preprocessing& preprocessing,
                             Notes& notes) const;

 private:
  Path file_;
  std::optional<Model> model_;
  Tensors tensors_;
};

}  // namespace vnet
