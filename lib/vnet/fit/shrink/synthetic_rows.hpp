#pragma once

#include <span>

#include "vnet/core/random.hpp"
#include "vnet/fit/shrink/shrink_rows.hpp"

namespace vnet {

/// Makes synthetic rows for the distillation set. Each lies between a real row and a neighbour.
class RowSynthesizer {
 public:
  /// The arguments must outlive it.
  RowSynthesizer(const ValueRows& real, std::span<const Feature> features, std::uint64_t seed)
      : real_(&real), features_(features), random_(seed) {}

  void make(std::span<double> row);

 private:
  [[nodiscard]] std::span<const double> any_real_row();
  [[nodiscard]] std::span<const double> neighbour_of(std::span<const double> row);

  const ValueRows* real_;
  std::span<const Feature> features_;
  Random random_;
};

}  // namespace vnet
