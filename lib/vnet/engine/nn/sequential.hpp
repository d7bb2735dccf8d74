#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "vnet/engine/nn/layer.hpp"
#include "vnet/engine/nn/program.hpp"

namespace vnet {

/// Layers, each fed by the one before. Parameters are named `<index>.<name>`.
class Sequential : public Layer {
 public:
  Sequential& add(std::unique_ptr<Layer> layer);

  template <std::derived_from<Layer> Concrete>
  Sequential& add(Concrete layer) {
    return add(std::make_unique<Concrete>(std::move(layer)));
  }

  [[nodiscard]] std::size_t size() const { return layers_.size(); }
  [[nodiscard]] Layer& operator[](std::size_t index) const { return *layers_.at(index); }

  [[nodiscard]] std::optional<std::size_t> last_affine() const;
  /// See Site.
  [[nodiscard]] std::optional<std::size_t> offset() const { return offset_; }

  /// `forward` without dropout and with the running statistics.
  Array predict(const Array& inputs) { return forward(inputs, Mode::inference); }

  [[nodiscard]] std::string type() const override { return "Sequential"; }
  [[nodiscard]] std::vector<NamedParameter> parameters() override;
  Signal lower(Program& program, const Signal& input) override;
  Signal lower_first(std::size_t count, Program& program, Signal signal);

 protected:
  std::size_t configure(const Site& site) override;

 private:
  std::vector<std::unique_ptr<Layer>> layers_;
  std::optional<std::size_t> offset_;
};

/// `output = input + layers(input)`.
class Residual final : public Sequential {
 public:
  [[nodiscard]] std::string type() const override { return "Residual"; }
  Signal lower(Program& program, const Signal& input) override;

 protected:
  std::size_t configure(const Site& site) override;
};

/// How many values a layer learns, or would if none were frozen.
[[nodiscard]] std::size_t parameter_count(Layer& layer);

}  // namespace vnet
