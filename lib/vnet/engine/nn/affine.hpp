#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

enum class Init : std::uint8_t { automatic, he, xavier };
enum class Distribution : std::uint8_t { normal, uniform };

/// The arithmetic that DenseLayer and Linear share.
class Affine : public Layer {
 public:
  Signal lower(Program& program, const Signal& input) override;

 protected:
  /// Refuses a stated fan-in that differs from the site's, and a fan-out of zero.
  void check_widths(const Site& site, const char* fan_in_key, const char* fan_out_key,
                    std::size_t fan_out) const;
  void adopt(const Site& site, Parameter& weights, Parameter* bias, bool trainable);

  Parameter& weight_parameter();
  Parameter& bias_parameter();

 private:
  Parameter* weights_ = nullptr;
  Parameter* bias_ = nullptr;
};

/// `output = inputs · weights + biases`, with `weights` of (n_inputs, n_neurons).
class DenseLayer final : public Affine {
 public:
  struct Options {
    std::optional<std::size_t> n_inputs{};
    std::size_t n_neurons = 0;
    std::string activation = "relu";  ///< Only chooses the scheme of `Init::automatic`.
    Init init = Init::automatic;
    Distribution distribution = Distribution::normal;
    float bias_init = 0;
    std::optional<std::uint64_t> seed{};  ///< Gives the draws of NumPy's `default_rng(seed)`.
    bool trainable = true;
    double init_scale = 1;  ///< Multiplies the first weights.
  };

  explicit DenseLayer(Options options) : options_(std::move(options)) {}

  [[nodiscard]] std::string type() const override { return "DenseLayer"; }

  Tensor& weights() { return weight_parameter().value; }
  Tensor& biases() { return bias_parameter().value; }
  const Tensor& dweights() { return weight_parameter().gradient; }
  const Tensor& dbiases() { return bias_parameter().gradient; }

 protected:
  std::size_t configure(const Site& site) override;
  [[nodiscard]] std::optional<std::size_t> stated_inputs() const override {
    return options_.n_inputs;
  }

 private:
  Options options_;
};

/// The same map in PyTorch's layout: `weight` of (out_features, in_features), and `bias`.
class Linear final : public Affine {
 public:
  struct Options {
    std::optional<std::size_t> in_features{};
    std::size_t out_features = 0;
    bool bias = true;
    bool lazy_init = false;  ///< Takes the fan-in from the first input, whatever `in_features` is.
    std::optional<std::uint64_t> seed{};
    bool trainable = true;
    double init_scale = 1;  ///< Multiplies the first weights.
  };

  explicit Linear(const Options& options) : options_(options) {}

  [[nodiscard]] std::string type() const override { return "Linear"; }

 protected:
  std::size_t configure(const Site& site) override;
  [[nodiscard]] std::optional<std::size_t> stated_inputs() const override {
    return options_.lazy_init ? std::nullopt : options_.in_features;
  }

 private:
  Options options_;
};

}  // namespace vnet
