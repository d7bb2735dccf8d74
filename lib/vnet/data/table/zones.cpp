#include "vnet/data/table/zones.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/dates.hpp"

namespace vnet {
namespace {

Zones zones_of(const Column& column) {
  Zones zones = column.types.zones;
  column.for_each_present_text(
      [&](std::size_t, std::string_view text, std::size_t) { zones |= zone_of_time(text); });
  return zones;
}

// The first time with such a zone.
std::string show_time(const Table& table, const Column& column, bool Zones::* kind) {
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (column.is_missing(row)) continue;
    if (!column.cells[row].is_text()) {
      if (column.types.zones.*kind) return table.place_of(row, column) + ": the time";
    } else if (zone_of_time(column.text(row)).*kind) {
      return table.place_of(row, column) + ": " + quote(column.text(row));
    }
  }
  return "";
}

constexpr const char* add_a_zone =
    "give the times their zone, as in 2024-12-31T23:00+01:00, or Z for UTC";

}  // namespace

void infer_zone_rule(const Table& table, Column& column) {
  if (column.count_missing() == table.rows) return;
  const Zones zones = zones_of(column);
  if (zones.none && zones.other)
    throw Error(Failure::file,
                show_time(table, column, &Zones::none) + " has no time zone, but others have",
                add_a_zone);
  if (zones.utc || zones.other)
    column.notation.zone = zones.none ? ZoneRule::any : ZoneRule::required;
}

void check_zones(const Table& table, const Column& column) {
  const ZoneRule rule = column.notation.zone;
  if (rule == ZoneRule::any) return;
  const bool needs_zones = rule == ZoneRule::required;
  bool Zones::* const wrong = needs_zones ? &Zones::none : &Zones::other;
  const std::string time = zones_of(column).*wrong ? show_time(table, column, wrong) : "";
  if (time.empty()) return;
  throw Error(Failure::file,
              time + (needs_zones ? " has no time zone, but those of training had one"
                                  : " has a time zone, but those of training had none"),
              needs_zones ? add_a_zone : "write the times as in training, without their zone");
}

}  // namespace vnet
