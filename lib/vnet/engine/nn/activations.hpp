#pragma once

#include <string>

#include "vnet/engine/compute/activation.hpp"
#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// One function, applied to every value.
class ActivationLayer : public Layer {
 public:
  explicit ActivationLayer(Activation activation) : activation_(activation) {}

  [[nodiscard]] std::string type() const override;
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override;

 private:
  Activation activation_;
};

struct ReLU final : ActivationLayer {
  ReLU() : ActivationLayer({ActivationKind::relu}) {}
};

struct LeakyReLU final : ActivationLayer {
  explicit LeakyReLU(float alpha = 0.1F) : ActivationLayer({ActivationKind::leaky_relu, alpha}) {}
};

struct Tanh final : ActivationLayer {
  Tanh() : ActivationLayer({ActivationKind::tanh}) {}
};

struct Sigmoid final : ActivationLayer {
  Sigmoid() : ActivationLayer({ActivationKind::sigmoid}) {}
};

/// The exact form, `x Φ(x)`.
struct GELU final : ActivationLayer {
  GELU() : ActivationLayer({ActivationKind::gelu}) {}
};

struct SiLU final : ActivationLayer {
  SiLU() : ActivationLayer({ActivationKind::silu}) {}
};

struct ELU final : ActivationLayer {
  explicit ELU(float alpha = 1) : ActivationLayer({ActivationKind::elu, alpha}) {}
};

struct Softplus final : ActivationLayer {
  Softplus() : ActivationLayer({ActivationKind::softplus}) {}
};

class Softmax final : public Layer {
 public:
  [[nodiscard]] std::string type() const override { return "Softmax"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override { return site.inputs; }
};

class Identity final : public Layer {
 public:
  [[nodiscard]] std::string type() const override { return "Identity"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override { return site.inputs; }
};

}  // namespace vnet
