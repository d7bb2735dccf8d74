// vnet's reading of strptime formats, which is the same on every system.

#include <ctime>

#include "vnet/core/random.hpp"
#include "vnet/data/table/date_format.hpp"

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

TEST_CASE("a format gives the day and the second that its parts say") {
  const auto moment = [](std::string_view text, std::string_view format) {
    const std::optional<FormattedDate> date = scan_date(text, format);
    return date && date->rest.empty() ? date->days * 86'400 + date->seconds : -1;
  };
  CHECK(moment("Thu Feb 29 13:05:09 2024", "%c") == 1'709'211'909);
  CHECK(moment("29.2.24 1:05:09 pm +01:00", "%d.%m.%y %r %z") == 1'709'208'309);
  CHECK(moment("2024-060", "%Y-%j") == 1'709'164'800);
  CHECK(moment("2024-W09-4", "%Y-W%W-%u") == 1'709'164'800);
  CHECK(moment("@1709211909", "@%s") == 1'709'211'909);
  CHECK(moment("2023-02-29", "%F") == -1);
  CHECK(moment("2023-366", "%Y-%j") == -1);
  CHECK(moment("2024", "%Y%") == -1);
  CHECK(moment("2024", "%K") == -1);
}

#ifdef __GLIBC__
TEST_CASE("texts that strftime writes, whole or with a slip, are read as glibc reads them") {
  Random random(5);
  std::size_t read = 0;
  for (const char* format :
       {"%Y%m%d", "%d/%m/%Y %H:%M:%S", "%-d %B %Y", "%a, %e %b %y %T %z", "%A %D %I:%M %p", "%c",
        "%F %R %Z", "%C%y-%m", "%Y%m%dT%H%M%S%z", "%x%n%X", "%EY年%Om月", "%k%%%M", "%b %Y"}) {
    for (int i = 0; i < 500; ++i) {
      const std::time_t seconds = random.below(4'000'000'000);
      std::tm parts{};
      std::string text(64, 0);
      text.resize(std::strftime(text.data(), text.size(), format, gmtime_r(&seconds, &parts)));
      const std::size_t place = random.below(static_cast<std::uint32_t>(text.size()));
      if (i % 3 == 1) text.erase(place, 1);
      if (i % 3 == 2) text[place] = std::string_view("0369 :-aZ")[random.below(9)];

      parts = {};
      parts.tm_year = 70;
      parts.tm_mday = 1;
      const char* const end = strptime(text.c_str(), format, &parts);
      const auto day = day_number(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
      const std::optional<FormattedDate> ours = scan_date(text, format);
      INFO(text, " as ", std::string(format));
      REQUIRE(ours.has_value() == (end != nullptr && day));
      if (!ours) continue;
      ++read;
      CHECK(ours->days == day);
      CHECK(ours->seconds ==
            parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec - parts.tm_gmtoff);
      CHECK(ours->rest == end);
    }
  }
  CHECK(read > 3000);
}
#endif

}  // namespace
}  // namespace vnet::test
