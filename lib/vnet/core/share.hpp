#pragma once

#include <cstddef>

namespace vnet {

/// One of several processes' part of a list of rows or jobs, which are assigned in turn.
struct Share {
  std::size_t index = 0;
  std::size_t count = 1;

  [[nodiscard]] bool owns(std::size_t item) const { return item % count == index; }
  [[nodiscard]] std::size_t owned_below(std::size_t end) const {
    return (end + count - 1 - index) / count;
  }
};

}  // namespace vnet
