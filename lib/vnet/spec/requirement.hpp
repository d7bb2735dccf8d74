#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vnet {

/// A gate such as `test_accuracy>=0.88`.
struct Requirement {
  enum class Comparison : std::uint8_t { at_least, at_most, above, below };

  std::string rule;  ///< As the user wrote it.
  std::string metric;
  Comparison comparison = Comparison::at_least;
  double bound = 0;

  [[nodiscard]] static Requirement parse(std::string_view rule);

  /// An undefined value, which is NaN, never passes.
  [[nodiscard]] bool passes(double value) const;
};

}  // namespace vnet
