#pragma once

#include <optional>
#include <string>
#include <string_view>

// Numbers with something beside them: `<0.5`, `74 bhp`, `US$1,234.50`, `10+ years`, `3:45`.
namespace vnet {

struct Amount {
  std::optional<double> with_decimal_point;
  std::optional<double> with_decimal_comma;
  std::string sign{};   ///< A currency's or the percent sign.
  std::string unit{};   ///< A word, in the singular.
  std::string bound{};  ///< `<` or `>` if the true value lies beyond this one.
};

[[nodiscard]] std::optional<Amount> read_amount(std::string_view text);

/// The seconds of `3:45`, `1:02:03.5`, `1h 30min` or `2 days 04:00:00`.
[[nodiscard]] std::optional<double> read_duration(std::string_view text);

}  // namespace vnet
