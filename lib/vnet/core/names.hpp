#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/text.hpp"

namespace vnet {

/// The names of an enum's values in configs and files, in the enum's order.
template <class Enum, std::size_t count>
struct Names {
  std::array<std::string_view, count> names;

  [[nodiscard]] std::string operator()(Enum value) const {
    return std::string(names.at(static_cast<std::size_t>(value)));
  }

  [[nodiscard]] std::optional<Enum> find(std::string_view name) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (same_name(names[i], name)) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }

  /// For a name that was already checked.
  [[nodiscard]] Enum parse(std::string_view name) const { return find(name).value(); }

  [[nodiscard]] std::vector<std::string> all() const { return {names.begin(), names.end()}; }
};

}  // namespace vnet
