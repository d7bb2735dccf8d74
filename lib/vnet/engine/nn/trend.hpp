#pragma once

#include <vector>

#include "vnet/engine/nn/layer.hpp"

namespace vnet {

/// Carries the outputs on beyond the training range, where the layers before it stay flat. It adds
/// each number's distance from that range, times a slope that the preprocessing has fitted.
class Trend final : public Layer {
 public:
  [[nodiscard]] std::string type() const override { return "Trend"; }
  Signal lower(Program& program, const Signal& input) override;

  /// Which of the network's inputs each row of `slopes` is for.
  [[nodiscard]] const std::vector<std::size_t>& sources() const { return sources_; }

 protected:
  std::size_t configure(const Site& site) override;

 private:
  std::vector<std::size_t> sources_;

  Parameter* slopes_ = nullptr;
};

}  // namespace vnet
