#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace vnet {

/// A view of floats in a back end's memory, in a layout that only that back end knows.
/// A batch is (features, samples); weights are (inputs, outputs); a vector is (1, length).
struct Matrix {
  float* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;  ///< For a batch, its capacity; `Step::samples` of them are in use.
  std::size_t stride = 0;

  constexpr explicit operator bool() const { return data != nullptr; }

  [[nodiscard]] Matrix first_columns(std::size_t count) const {
    return {data, rows, count, stride};
  }
};

/// Owns what a Matrix views.
struct Buffer {
  std::shared_ptr<void> memory;
  Matrix matrix;
};

/// How a dense array on the host relates to a Matrix.
enum class HostOrder : std::uint8_t { same, transposed };

}  // namespace vnet
