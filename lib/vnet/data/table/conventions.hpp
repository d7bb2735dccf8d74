#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vnet {

/// Which kinds of time zone a column's times have.
struct Zones {
  bool none = false;
  bool utc = false;
  bool other = false;

  Zones& operator|=(const Zones& more) {
    return *this = {none || more.none, utc || more.utc, other || more.other};
  }
};

/// What a source with types of its own says that a column holds. CSV says nothing.
struct SourceTypes {
  bool numbers = false;  ///< They are values, which no decimal mark changes.
  bool reals = false;    ///< Of a floating-point type, even where they are whole.
  bool strings = false;
  bool days = false;  ///< The cells' numbers are dates.
  Zones zones{};
  bool percents = false;  ///< The numbers are percentages, as if each were written with its sign.

  [[nodiscard]] bool has_only_strings() const { return strings && !numbers && !days; }
  SourceTypes& operator|=(const SourceTypes& more) {
    return *this = {numbers || more.numbers, reals || more.reals, strings || more.strings,
                    days || more.days,       zones |= more.zones, percents || more.percents};
  }
};

/// Whether a column's times come with a zone.
enum class ZoneRule : std::uint8_t { absent, required, any };

/// Whether a column of dates holds days, or only times of day.
enum class DateForm : std::uint8_t { any, days, times };

/// The form of a column whose training values had this range. Times of day run from 0 to 1.
[[nodiscard]] constexpr DateForm form_of_range(double lowest, double highest) {
  if (lowest < 0 || lowest >= 1) return DateForm::days;
  return highest <= 1 ? DateForm::times : DateForm::any;
}

/// How one column is written, which is all that it takes to read a cell of it by itself. A model
/// keeps it.
struct Notation {
  static constexpr std::string_view any_sign = "*";
  static constexpr std::string_view every_key = "*";

  std::optional<char> decimal{};
  std::optional<std::size_t> date_order{};  ///< An index of `date_orders`.
  std::string unit{};                       ///< A word beside each number.
  /// Only plain numbers count as such: a marker of gaps is found in no other spelling, and as a
  /// category `2.50` is `2.5`. Nothing else about the column is recorded.
  bool has_plain_numbers = false;
  std::string sign{};                       ///< `%`, or within one file its currency.
  std::vector<std::string> other_units{};   ///< Converted to `unit` where a factor is known.
  bool is_duration = false;                 ///< As `3:45` or `1h 30min`, and read as seconds.
  std::vector<std::string> gap_words{};     ///< Sorted, and as `is_gap_word` looks them up.
  std::vector<std::string> kept_markers{};  ///< Such as `na`, that are values here; in lower case.
  ZoneRule zone = ZoneRule::absent;
  /// The minutes by which the clock of a series' time is ahead of UTC in winter. A time that is
  /// written an hour off that is in summer time, and is read as the same hour of that clock.
  std::optional<int> utc_offset{};
  DateForm form = DateForm::any;  ///< A model does not store it, since its range tells.
  /// Letter case tells apart the spellings of these categories. They are sorted, with case folded,
  /// or else just `every_key`.
  std::vector<std::string> cased{};
};

}  // namespace vnet
