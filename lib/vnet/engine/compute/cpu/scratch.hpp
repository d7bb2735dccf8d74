#pragma once

#include <array>
#include <vector>

#include "vnet/engine/compute/cpu/panels.hpp"

namespace vnet::cpu {

/// Memory for one matrix at a time. It only grows, so that steps after the first allocate nothing.
class Scratch {
 public:
  [[nodiscard]] Matrix matrix(std::size_t rows, std::size_t columns) {
    const std::size_t stride = panel_stride(rows);
    lines_.resize(std::max(lines_.size(), stride / panel * divide_up(columns, panel)));
    return {lines_.front().floats.data(), rows, columns, stride};
  }

 private:
  struct alignas(panel * sizeof(float)) Line {
    std::array<float, panel> floats;
  };
  std::vector<Line> lines_;
};

}  // namespace vnet::cpu
