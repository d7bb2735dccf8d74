#pragma once

#include <optional>

#include "vnet/data/table/table.hpp"
#include "vnet/engine/nn/members.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/config.hpp"

namespace vnet {

/// The first weights of a run, if they are not drawn by chance.
struct StartingTensors {
  Tensors tensors;
  std::size_t members;  ///< As many as the run has, or one that serves for each.
};

/// What `init_from` names: a model, a checkpoint, or the bare tensors of a PyTorch module.
class StartingWeights {
 public:
  explicit StartingWeights(const Path& file);

  /// Null if the file holds no preprocessing.
  [[nodiscard]] const ModelData* model() const { return model_ ? &*model_ : nullptr; }
  [[nodiscard]] bool is_from_elsewhere() const { return !model_ && !checkpoint_; }

  /// The config, with the file's own merged under it. `request` is the config as it was read.
  [[nodiscard]] Config inherited_by(const Config& config, const Spec& request) const;
  /// Gives the model levels for the common categories of these rows that it lacks.
  void add_categories(const Table& table, const RowList& rows, Notes& notes);
  /// Under the names and in the layouts of the spec's layers.
  [[nodiscard]] StartingTensors tensors_for(const Spec& spec, const Preprocessing& preprocessing,
                                            Notes& notes) const;

 private:
  std::optional<ModelData> model_;
  std::optional<Checkpoint> checkpoint_;
  Tensors bare_;
};

}  // namespace vnet
