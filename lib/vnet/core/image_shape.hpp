#pragma once

#include <cstddef>

namespace vnet {

/// An image is stored row by row, with the channels of each pixel together.
struct ImageShape {
  std::size_t height = 0, width = 0, channels = 1;

  [[nodiscard]] std::size_t values() const { return height * width * channels; }
};

}  // namespace vnet
