#include "vnet/data/io/arrow/type.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <string_view>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

constexpr std::int64_t day_in_seconds = 86'400;

// The metadata is a count of pairs, and each text has its length in front.
std::string_view metadata_of(const ArrowSchema& schema, std::string_view wanted) {
  const char* at = schema.metadata;
  const auto take_size = [&] {
    std::int32_t size = 0;
    std::memcpy(&size, std::exchange(at, at + sizeof(size)), sizeof(size));
    return static_cast<std::size_t>(size);
  };
  const auto take_text = [&] {
    const std::size_t size = take_size();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (std::size_t pairs = at != nullptr ? take_size() : 0; pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == wanted) return value;
  }
  return {};
}

ArrowType unknown_type(std::string name) {
  return {.kind = ArrowKind::unknown, .name = std::move(name)};
}

// d:precision,scale[,bits]
ArrowType decimal_type(std::string_view format) {
  std::array<int, 3> parts{0, 0, 128};
  const char* at = format.begin() + 1;
  for (int& part : parts) {
    if (at != format.end()) at = std::from_chars(at + 1, format.end(), part).ptr;
  }
  return {.kind = ArrowKind::decimal, .bytes = parts[2] / 8, .scale = parts[1]};
}

// The letter after the t says what it is, and the next its unit.
ArrowType temporal_type(std::string_view format) {
  if (format == "tdD") return {.kind = ArrowKind::date, .bytes = 4};
  const std::size_t unit = std::string_view("smun").find(format[2]);
  if (format[1] == 'i' || unit == std::string_view::npos) return unknown_type("interval");
  const std::int64_t ticks =
      day_in_seconds * std::array<std::int64_t, 4>{1, 1'000, 1'000'000, 1'000'000'000}.at(unit);
  ArrowType type{.kind = ArrowKind::date, .bytes = 8, .ticks_in_a_day = ticks};
  if (format[1] == 'D') type.kind = ArrowKind::duration;
  if (format[1] == 't') {
    type.kind = ArrowKind::time;
    type.bytes = unit < 2 ? 4 : 8;
  }
  if (format[1] == 's') {
    const std::string_view zone = format.substr(4);
    const bool is_utc = zone == "UTC" || zone == "Etc/UTC" || zone == "+00:00" || zone == "Z";
    type.kind = ArrowKind::timestamp;
    type.zones = {.none = zone.empty(), .utc = is_utc, .other = !zone.empty() && !is_utc};
  }
  return type;
}

ArrowType storage_type(std::string_view format) {
  constexpr std::string_view integers = "cCsSiIlL";
  constexpr std::string_view reals = "efg";
  if (const std::size_t i = integers.find(format); format.size() == 1 && i < integers.size())
    return {.kind = ArrowKind::integer, .bytes = 1 << (i / 2), .is_signed = i % 2 == 0};
  if (const std::size_t i = reals.find(format); format.size() == 1 && i < reals.size())
    return {.kind = ArrowKind::real, .bytes = 2 << i};
  if (format == "n") return {ArrowKind::null};
  if (format == "b") return {ArrowKind::bits};
  if (format == "u" || format == "U") return {ArrowKind::string, format == "u" ? 4 : 8};
  if (format == "vu") return {ArrowKind::string_view};
  if (format.starts_with("d:")) return decimal_type(format);
  if (format.starts_with('t') && format.size() > 2) return temporal_type(format);
  if (format == "+r") return unknown_type("run-end encoded");
  if (format.starts_with('+')) return {.kind = ArrowKind::nested, .name = "list, struct or map"};
  if (format == "z" || format == "Z" || format == "vz" || format.starts_with("w:"))
    return {.kind = ArrowKind::nested, .name = "binary"};
  return unknown_type(std::string(format));
}

// Gives nothing for a list of anything but numbers or strings.
std::optional<ArrowType> list_type(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if (format != "+l" && format != "+L" && !format.starts_with("+w:")) return std::nullopt;
  constexpr std::array plain{ArrowKind::integer, ArrowKind::real, ArrowKind::decimal,
                             ArrowKind::string, ArrowKind::string_view};
  const ArrowSchema& item = *schema.children[0];
  if (item.dictionary != nullptr || std::ranges::count(plain, type_of(item).kind) == 0)
    return std::nullopt;
  ArrowType type{.kind = ArrowKind::list, .bytes = format == "+l" ? 4 : format == "+L" ? 8 : 0};
  if (type.bytes == 0) std::from_chars(format.begin() + 3, format.end(), type.list_size);
  return type;
}

ArrowType period_type(std::string_view metadata) {
  const auto json = nlohmann::json::parse(metadata, nullptr, false);
  const std::string frequency = json.is_object() ? json.value("freq", "") : "";
  const auto period = [](ArrowPeriod length) {
    return ArrowType{.kind = ArrowKind::period, .bytes = 8, .period = length};
  };
  const auto time = [](std::int64_t ticks) {
    return ArrowType{
        .kind = ArrowKind::timestamp, .bytes = 8, .ticks_in_a_day = ticks, .zones = {.none = true}};
  };
  if (frequency == "Y-DEC" || frequency == "A-DEC") return period(ArrowPeriod::year);
  if (frequency == "Q-DEC") return period(ArrowPeriod::quarter);
  if (frequency == "M") return period(ArrowPeriod::month);
  if (frequency == "D") return {.kind = ArrowKind::date, .bytes = 8};
  if (frequency == "h" || frequency == "H") return time(24);
  if (frequency == "min" || frequency == "T") return time(day_in_seconds / 60);
  if (frequency == "s" || frequency == "S") return time(day_in_seconds);
  return unknown_type("period[" + frequency + "]");
}

}  // namespace

ArrowType type_of(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  const std::string_view extension = metadata_of(schema, "ARROW:extension:name");
  if (extension == "arrow.uuid" && format == "w:16") return {ArrowKind::uuid, 16};
  if (extension == "arrow.bool8" && format == "c") return {ArrowKind::bool8, 1};
  if (extension == "pandas.period" && format == "l")
    return period_type(metadata_of(schema, "ARROW:extension:metadata"));
  if (std::optional<ArrowType> list = list_type(schema)) return std::move(*list);
  ArrowType type = storage_type(format);
  // Any other extension gives its numbers a meaning that only it knows.
  const bool speaks_for_itself = type.kind == ArrowKind::nested || type.kind == ArrowKind::string ||
                                 type.kind == ArrowKind::string_view;
  return extension.empty() || speaks_for_itself ? type : unknown_type(std::string(extension));
}

}  // namespace vnet
