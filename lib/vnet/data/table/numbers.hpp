#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace vnet {

/// A finite number as programs write it: `-1.5`, `2e-3`.
[[nodiscard]] std::optional<double> plain_number(std::string_view text);

/// A code such as `02134`, whose leading zero would be lost in a number.
[[nodiscard]] bool is_zero_padded(std::string_view text);

/// One of more digits than a double holds, which would merge an id with its neighbours.
[[nodiscard]] bool is_long_integer(std::string_view text);

/// Digits with a bare exponent, as in `1E3`, which programs do not write for numbers.
[[nodiscard]] bool looks_like_a_code(std::string_view text);

/// A number as people write it. `1,234` has both readings, and `1,5` only the second.
struct WrittenNumber {
  std::optional<double> with_decimal_point;
  std::optional<double> with_decimal_comma;
  std::string_view unit;  ///< A currency or percent sign, or empty. It views the text.
};

[[nodiscard]] std::optional<WrittenNumber> read_number(std::string_view text);

/// The shortest text that reads back as `value`.
[[nodiscard]] std::string number_text(double value);

}  // namespace vnet
