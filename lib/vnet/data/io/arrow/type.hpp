#pragma once

#include <cstdint>
#include <string>

#include "vnet/data/io/arrow/abi.hpp"
#include "vnet/data/table/conventions.hpp"

namespace vnet {

enum class ArrowKind : std::uint8_t {
  null,
  bits,  ///< Booleans.
  bool8,
  integer,
  real,
  decimal,
  string,
  string_view,
  uuid,
  date,
  time,
  timestamp,
  duration,
  period,  ///< Of pandas: the count of such periods since 1970.
  list,    ///< Its items are numbers or strings.
  nested,  ///< Or binary.
  unknown,
};
enum class ArrowPeriod : std::uint8_t { year, quarter, month };

/// What the values of an Arrow array mean. Of a dictionary array, it is that of its indices.
struct ArrowType {
  ArrowKind kind;
  int bytes = 0;  ///< Of a value, or of the offset of a string or a list.
  bool is_signed = true;
  std::int64_t ticks_in_a_day = 1;
  int scale = 0;  ///< Of a decimal.
  Zones zones{};
  ArrowPeriod period = ArrowPeriod::month;
  std::size_t list_size = 0;  ///< A list without offsets has so many items.
  std::string name{};         ///< Of one that is nested or unknown, for messages.
};

[[nodiscard]] ArrowType type_of(const ArrowSchema& schema);

}  // namespace vnet
