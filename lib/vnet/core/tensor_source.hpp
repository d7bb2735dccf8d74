#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/array.hpp"

namespace vnet {

using TensorShape = std::vector<std::size_t>;

[[nodiscard]] inline std::size_t size_of(const TensorShape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

/// Named tensors that can be read a part at a time, wherever they are kept.
class TensorSource {
 public:
  using Shapes = std::map<std::string, TensorShape>;

  virtual ~TensorSource() = default;

  [[nodiscard]] virtual const Shapes& shapes() const = 0;
  /// Fills `into` with the values from `first` on, in row-major order.
  virtual void read(const std::string& name, std::size_t first, std::span<float> into) const = 0;

  [[nodiscard]] Tensor tensor(const std::string& name) const;
  [[nodiscard]] Tensors tensors() const;
};

/// Tensors in the host's memory, which must outlive it.
class HostTensors final : public TensorSource {
 public:
  explicit HostTensors(const Tensors& tensors);

  [[nodiscard]] const Shapes& shapes() const override { return shapes_; }
  void read(const std::string& name, std::size_t first, std::span<float> into) const override {
    std::copy_n(tensors_->at(name).data() + first, into.size(), into.data());
  }

 private:
  const Tensors* tensors_;
  Shapes shapes_;
};

}  // namespace vnet
