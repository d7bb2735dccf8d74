#include "vnet/data/table/zones.hpp"

#include <fmt/format.h>

#include <set>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/dates.hpp"

namespace vnet {
namespace {

constexpr int minutes_in_an_hour = 60;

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

void keep_local_clock(Column& column) {
  if (column.kind != ColumnKind::date || column.notation.zone != ZoneRule::required) return;
  std::set<int> offsets;
  column.for_each_present_text([&](std::size_t, std::string_view text, std::size_t) {
    offsets.insert(utc_offset_of(text));
  });
  if (offsets.empty() || offsets == std::set{0} ||
      *offsets.rbegin() - *offsets.begin() > minutes_in_an_hour)
    return;
  column.notation.utc_offset = *offsets.begin();
  column.for_each_present_text([&](std::size_t index, std::string_view text, std::size_t) {
    column.text_values[index] += summer_time_in(text, column.notation);
  });
}

double summer_time_in(std::string_view text, const Notation& notation) {
  if (!notation.utc_offset) return 0;
  // A time in UTC is a moment, and says nothing of any clock.
  const int own = utc_offset_of(text);
  const int apart = own - *notation.utc_offset;
  return own != 0 && std::abs(apart) == minutes_in_an_hour ? apart / (24.0 * minutes_in_an_hour)
                                                           : 0;
}

void check_zones(const Table& table, const Column& column) {
  if (column.notation.utc_offset && column.types.zones.other)
    throw Error(
        Failure::file,
        fmt::format(
            "{}: the model keeps to a local clock, but the times of column {} only name their zone",
            table.source, quote(column.name)),
        "give them as texts with their offsets, as in 2024-07-31T23:00+02:00");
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
