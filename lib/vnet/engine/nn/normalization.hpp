#pragma once

#include <string>

#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// PyTorch's BatchNorm1d: `weight`, `bias`, `running_mean` and `running_var`.
class BatchNorm final : public Layer {
 public:
  struct Options {
    float momentum = 0.1F;  ///< The share of each batch in the running statistics.
    float epsilon = 1e-5F;
    bool trainable = true;  ///< If false, the running statistics are used and stay as they are.
  };

  BatchNorm() = default;
  explicit BatchNorm(const Options& options) : options_(options) {}

  [[nodiscard]] std::string type() const override { return "BatchNorm"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override;

 private:
  Options options_;
  Parameter* weight_ = nullptr;
  Parameter* bias_ = nullptr;
  Parameter* running_mean_ = nullptr;
  Parameter* running_variance_ = nullptr;
};

/// PyTorch's LayerNorm over all features: `weight` and `bias`.
class LayerNorm final : public Layer {
 public:
  struct Options {
    float epsilon = 1e-5F;
    bool trainable = true;
  };

  LayerNorm() = default;
  explicit LayerNorm(const Options& options) : options_(options) {}

  [[nodiscard]] std::string type() const override { return "LayerNorm"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override;

 private:
  Options options_;
  Parameter* weight_ = nullptr;
  Parameter* bias_ = nullptr;
};

/// Multiplies each value by a learned `weight`, which starts at 1. Before the first affine layer,
/// and with a high rate, it lets a network quickly turn down the columns that do not matter.
class Gain final : public Layer {
 public:
  struct Options {
    float rate_factor = 1;
    bool trainable = true;
  };

  Gain() = default;
  explicit Gain(const Options& options) : options_(options) {}

  [[nodiscard]] std::string type() const override { return "Gain"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override;

 private:
  Options options_;
  Parameter* weight_ = nullptr;
};

}  // namespace vnet
