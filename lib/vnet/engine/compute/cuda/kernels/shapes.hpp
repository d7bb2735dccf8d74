#pragma once

#include <array>
#include <cstddef>

#include "vnet/engine/compute/matrix.hpp"
#include "vnet/engine/compute/on_device.hpp"

// The three shapes of a kernel. All are plain C++ apart from `Warp`, so the host can run them too.
//
// Matrices are column-major, as cuBLASLt wants them: a sample's features lie side by side.
namespace vnet::cuda {

VNET_ON_DEVICE inline float& at(const Matrix& matrix, std::size_t row, std::size_t column) {
  return matrix.data[column * matrix.stride + row];
}

/// Element `index` of a (1, n) matrix, whose stride is 1.
VNET_ON_DEVICE inline float& at(const Matrix& vector, std::size_t index) {
  return vector.data[index];
}

/// A thread for each element: `operator()(row, column)`.
struct PerElement {
  std::size_t rows, columns;
};

/// A warp for each item that has sums to take: `operator()(item)`.
struct PerWarp {
  std::size_t items;
};

/// A factor of a product, as lines of terms: the rows of the left one, or the columns of the right.
struct Lines {
  const float* data;  ///< Null stands for lines of ones.
  std::size_t line_step, term_step;

  VNET_ON_DEVICE float operator()(std::size_t line, std::size_t term) const {
    return data != nullptr ? data[line * line_step + term * term_step] : 1;
  }
};

/// A thread for each element of a matrix product, which is given its value:
/// `operator()(row, column, value)`.
struct PerProduct {
  std::size_t rows, columns, terms;
  Lines left, right;
};

/// 32 threads that share an item. All of them run a kernel's body, which may therefore write only
/// inside the functions that it passes to these. Sums have one fixed order and use no atomics.
class Warp {
 public:
  static constexpr std::size_t lanes = 32;

  template <class Action>
  VNET_ON_DEVICE static void once(const Action& action) {
    for_each(1, [&](std::size_t) { action(); });
  }

  template <class Visit>
  VNET_ON_DEVICE static void for_each(std::size_t count, const Visit& visit) {
#ifdef __CUDA_ARCH__
    for (std::size_t i = threadIdx.x % lanes; i < count; i += lanes) visit(i);
    __syncwarp();
#else
    for (std::size_t i = 0; i < count; ++i) visit(i);
#endif
  }

  /// Every lane gets the result.
  template <class Number, class Term, class Join>
  VNET_ON_DEVICE static Number reduce(std::size_t count, Number neutral, const Term& term,
                                      const Join& join) {
#ifdef __CUDA_ARCH__
    Number own = neutral;
    for_each(count, [&](std::size_t i) { own = join(own, term(i)); });
    for (int gap = lanes / 2; gap > 0; gap /= 2) own = join(own, __shfl_xor_sync(~0U, own, gap));
    return own;
#else
    std::array<Number, lanes> own{};
    own.fill(neutral);
    for_each(count, [&](std::size_t i) { own[i % lanes] = join(own[i % lanes], term(i)); });
    for (std::size_t gap = lanes / 2; gap > 0; gap /= 2) {
      for (std::size_t lane = 0; lane < gap; ++lane) own[lane] = join(own[lane], own[lane + gap]);
    }
    return own[0];
#endif
  }

  template <class Number = float, class Term>
  VNET_ON_DEVICE static Number sum(std::size_t count, const Term& term) {
    return reduce(count, Number{0}, term, [](Number a, Number b) { return a + b; });
  }

  template <class Term>
  VNET_ON_DEVICE static float mean(std::size_t count, const Term& term) {
    return sum(count, term) / static_cast<float>(count);
  }
};

}  // namespace vnet::cuda
