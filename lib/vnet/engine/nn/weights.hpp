#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/tensor_source.hpp"
#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/nn/layer.hpp"

namespace vnet {

/// A trained model's parameters: one immutable copy, laid out as the cpu back end computes with
/// it, so that any number of threads can predict from the same memory.
class Weights final : public TensorSource {
 public:
  /// Takes from `source` a tensor for each of the parameters.
  Weights(const std::vector<NamedParameter>& parameters, const TensorSource& source);

  [[nodiscard]] const Shapes& shapes() const override { return shapes_; }
  void read(const std::string& name, std::size_t first, std::span<float> into) const override;

  /// Where the back end can use the tensor as it lies; empty if it needs a copy of its own.
  [[nodiscard]] Matrix shared_with(const Backend& backend, const std::string& name) const;
  /// A second copy, made at the first call and kept.
  [[nodiscard]] const Tensors& on_host() const;

 private:
  struct Entry {
    Buffer buffer;
    HostOrder order;
  };

  std::unique_ptr<Backend> backend_;
  Shapes shapes_;
  std::map<std::string, Entry> entries_;
  mutable std::mutex copying_;
  mutable Tensors on_host_;
};

[[nodiscard]] HostOrder order_of(const Parameter& parameter);
[[nodiscard]] Buffer allocate_for(const Parameter& parameter, Backend& backend);

}  // namespace vnet
