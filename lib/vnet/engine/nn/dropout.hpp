#pragma once

#include <cstdint>
#include <string>

#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// In training, zeroes a share `rate` of the values and divides the rest by `1 - rate`.
class Dropout final : public Layer {
 public:
  explicit Dropout(float rate = 0.5F) : rate_(rate) {}

  [[nodiscard]] std::string type() const override { return "Dropout"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override;

 private:
  float rate_;
  std::uint64_t seed_ = 0;
};

}  // namespace vnet
