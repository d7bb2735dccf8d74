#pragma once

#include <span>
#include <vector>

#include "vnet/core/random.hpp"
#include "vnet/data/features/encoder.hpp"

namespace vnet {

/// Rows as a number or a code for each feature, which any preprocessing of them can encode.
using ValueRows = xt::xtensor<double, 2>;

[[nodiscard]] ValueRows value_rows_of(const Table& table, const RowList& rows,
                                      const Encoder& encoder);

/// Makes up rows near real ones. Each lies between a real row and one of its neighbours.
class RowMaker {
 public:
  /// The arguments must outlive it.
  RowMaker(const ValueRows& real, std::span<const Feature> features, std::uint64_t seed)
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
