#include "vnet/spec/requirement.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"

namespace vnet {

Requirement Requirement::parse(std::string_view rule) {
  // The last sign, since the name of a target in `rmse.<target>` may hold one too.
  const std::size_t sign = std::min(rule.find_last_of("<>"), rule.size());
  const bool or_equal = rule.substr(sign).find('=') == 1;
  const std::string_view number =
      trim(rule.substr(std::min(sign + (or_equal ? 2 : 1), rule.size())));
  Requirement parsed{.rule = std::string(rule), .metric = std::string(trim(rule.substr(0, sign)))};
  const auto [end, error] = fast_float::from_chars(number.begin(), number.end(), parsed.bound);
  if (parsed.metric.empty() || error != std::errc{} || end != number.end() ||
      !std::isfinite(parsed.bound)) {
    throw Error(Failure::usage, "cannot read the requirement " + quote(rule),
                "write a metric, one of >= <= > <, and a number, in quotes so that the shell "
                "leaves it alone: 'accuracy>=0.88'");
  }
  if (rule[sign] == '>') {
    parsed.comparison = or_equal ? Comparison::at_least : Comparison::above;
  } else {
    parsed.comparison = or_equal ? Comparison::at_most : Comparison::below;
  }
  return parsed;
}

bool Requirement::passes(double value) const {
  switch (comparison) {
    case Comparison::at_least:
      return value >= bound;
    case Comparison::at_most:
      return value <= bound;
    case Comparison::above:
      return value > bound;
    case Comparison::below:
      break;
  }
  return value < bound;
}

}  // namespace vnet
