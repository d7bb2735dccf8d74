#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/columns.hpp"
#include "vnet/engine/compute/device.hpp"

namespace vnet {

struct ModelData;

/// A trained network with all that scoring needs. Immutable, and cheap to copy.
class Model {
 public:
  explicit Model(ModelData data);

  [[nodiscard]] static Model load(const std::filesystem::path& file);
  /// Replaces the file in one step, or leaves it as it was.
  void save(const std::filesystem::path& file) const;

  [[nodiscard]] const Tensors& tensors() const;
  /// Empty for a regression.
  [[nodiscard]] const std::vector<std::string>& classes() const;

  /// For each row of a CSV or IDX file: its class probabilities, or its values in the file's units.
  [[nodiscard]] Array predict_file(const std::filesystem::path& file,
                                   const Device& device = {}) const;

  /// The same for columns in memory, which are matched by name.
  [[nodiscard]] Array predict_columns(const DataColumns& columns, const Device& device = {}) const;

  /// Internal to vnet.
  [[nodiscard]] const ModelData& data() const { return *data_; }

 private:
  std::shared_ptr<const ModelData> data_;
};

}  // namespace vnet
