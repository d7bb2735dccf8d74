#pragma once

#include <cstdint>

#include "vnet/core/names.hpp"

namespace vnet {

/// How one value moves as another rises.
enum class Direction : std::uint8_t { free, increasing, decreasing };
inline constexpr Names<Direction, 3> direction_names{{"free", "increasing", "decreasing"}};

/// A column's entry in `data.monotone`.
struct Monotone {
  Direction direction = Direction::free;
  bool is_forced = false;  ///< Whether it holds even if the training rows clearly contradict it.

  bool operator==(const Monotone&) const = default;
};

/// 1, -1, or 0 for a free one.
[[nodiscard]] constexpr int sign_of(Direction direction) {
  if (direction == Direction::free) return 0;
  return direction == Direction::increasing ? 1 : -1;
}

}  // namespace vnet
