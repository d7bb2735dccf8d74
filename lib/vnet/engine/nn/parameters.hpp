#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/weights.hpp"

namespace vnet {

/// A network's parameters in a back end's memory, with their gradients and optimizer state.
class Parameters {
 public:
  /// Copies the values over. Each trainable one gets `moments` matrices of optimizer state.
  Parameters(Backend& backend, const std::vector<NamedParameter>& named, std::size_t moments);
  /// For inference, on layers that left their values to `weights`, which must outlive this.
  Parameters(Backend& backend, const std::vector<NamedParameter>& named, const Weights& weights);

  [[nodiscard]] Backend& backend() const { return *backend_; }
  /// Whether they come from `Weights`, and so never change.
  [[nodiscard]] bool are_fixed() const { return are_fixed_; }

  [[nodiscard]] std::vector<const Parameter*> all() const;
  [[nodiscard]] Slot slot(const Parameter& parameter) const;
  /// From now on the parameter's value is this matrix of someone else's.
  void alias(const Parameter& parameter, Matrix value) {
    entries_[index_.at(&parameter)].slot.value = value;
  }
  /// Where the gradient of a trainable parameter is stored; empty for any other.
  Matrix gradient(const Parameter& parameter);
  /// Those that `gradient` was asked for, in the network's order.
  [[nodiscard]] std::vector<Slot> slots_with_gradients() const;

  /// Between the back end and the layers' own tensors.
  void download();
  void download_gradients();
  void download(Parameter& parameter) const;
  void upload(const Parameter& parameter, const Tensor& values, Matrix to) const;

  enum class Parts : std::uint8_t { values, values_and_moments };
  /// Moments are named `<parameter>.m` and `<parameter>.v`.
  [[nodiscard]] Tensors snapshot(Parts parts) const;
  /// Takes every tensor of a snapshot of the same network.
  void restore(const Tensors& tensors);

 private:
  struct Entry {
    std::string name;
    Parameter* parameter;
    Slot slot;
  };

  Matrix allocate(const Parameter& parameter);
  [[nodiscard]] Tensor read(const Parameter& parameter, Matrix from) const;

  Backend* backend_;
  bool are_fixed_ = false;
  std::vector<Entry> entries_;
  std::map<const Parameter*, std::size_t> index_;
  std::vector<Buffer> buffers_;
};

}  // namespace vnet
