#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "vnet/engine/nn/sequential.hpp"

namespace vnet {

/// A view of a network that is one DenseLayer, perhaps after an Embedding of categories alone and
/// before a link. Its terms are the inputs that reach that layer, and each embedded category.
class LinearModel {
 public:
  /// An input, or one of the categories whose index it holds.
  struct Term {
    std::size_t input;
    std::optional<std::size_t> category{};

    [[nodiscard]] float value_in(const float* inputs) const {
      if (!category) return inputs[input];
      return inputs[input] == static_cast<float>(*category) ? 1 : 0;
    }
    bool operator==(const Term&) const = default;
  };
  /// For each output, the coefficient of each term, and then the intercept.
  using Coefficients = std::vector<std::vector<double>>;

  /// Is empty for any other network. The network must be built, and outlive the view.
  [[nodiscard]] static std::optional<LinearModel> of(const Sequential& network);

  [[nodiscard]] std::span<const Term> terms() const { return terms_; }
  /// These two need a network that holds its own weights.
  [[nodiscard]] Coefficients coefficients() const;
  void assign(const Coefficients& coefficients) const;

 private:
  // A term's row among the dense weights. A category has one for each output, and one in the table.
  struct Place {
    std::size_t row, entry;
  };

  std::vector<Term> terms_;
  std::vector<Place> places_;
  Tensor* weights_ = nullptr;
  Tensor* biases_ = nullptr;
  Tensor* categories_ = nullptr;
};

}  // namespace vnet
