#pragma once

#include <optional>
#include <string_view>

namespace vnet {

/// What the start of a text says in a format. The parts that the format lacks are those of the
/// first moment of 1970.
struct FormattedDate {
  double days;            ///< Since 1970-01-01, whole.
  double seconds;         ///< From the start of that day in UTC.
  bool is_padded;         ///< Whether each number has all of its digits, as strftime writes it.
  std::string_view rest;  ///< What the format left of the text.
};

/// Reads as glibc's strptime does in the C locale. Windows has none, and that of macOS reads
/// otherwise. Gives nothing for a day that does not exist.
[[nodiscard]] std::optional<FormattedDate> scan_date(std::string_view text,
                                                     std::string_view format);

/// The days since 1970-01-01, if there is such a day.
[[nodiscard]] std::optional<double> day_number(int year, int month, int day);

/// Takes the English name of a month, in full or in three letters, off the front of the text.
/// January is 1.
[[nodiscard]] std::optional<int> take_month(std::string_view& text);

}  // namespace vnet
