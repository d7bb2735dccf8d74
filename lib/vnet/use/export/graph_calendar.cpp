#include "vnet/use/export/graph_calendar.hpp"

namespace vnet::onnx_graph {
namespace {

// A value in the graph, with just the arithmetic that dates need.
struct Term {
  Graph* graph;
  std::string name;

  [[nodiscard]] Term with(const char* operation, const std::string& other) const {
    return {graph, graph->apply(operation, {name, other})};
  }
  Term operator+(const Term& other) const { return with("Add", other.name); }
  Term operator-(const Term& other) const { return with("Sub", other.name); }
  Term operator+(double number) const { return with("Add", graph->scalar(number)); }
  Term operator*(double number) const { return with("Mul", graph->scalar(number)); }
  /// Rounded down.
  Term operator/(double number) const {
    return {graph, graph->apply("Floor", {with("Div", graph->scalar(number)).name})};
  }
  Term operator%(double number) const {
    const Term whole = *this / number * number;
    return *this - whole;
  }
};

// Operands are evaluated in no fixed order, so no expression has two that add nodes.
Term day_of_year(const Term& day) {
  const Term of_era = (day + 719'468) % 146'097;
  Term plain_days = of_era - of_era / 1'460;
  plain_days = plain_days + of_era / 36'524;
  const Term year = (plain_days - of_era / 146'096) / 365;
  Term rest = of_era - year * 365;
  rest = rest - year / 4;
  return rest + year / 100;
}

Term unbounded_level(CalendarPart part, const Term& days) {
  const Term day = days / 1;
  if (part == CalendarPart::hour) return ((days - day) * 24 + 1e-6) / 1;
  if (part == CalendarPart::weekday) return (day + 3) % 7;
  if (part == CalendarPart::week) return day_of_year(day - (day + 3) % 7 + 3) / 7;
  const Term of_year = day_of_year(day);
  const Term month = (of_year * 5 + 2) / 153;
  return part == CalendarPart::month ? month : of_year - (month * 153 + 2) / 5;
}

}  // namespace

std::string add_calendar_level(Graph& graph, CalendarPart part, const std::string& days) {
  const Term level = unbounded_level(part, {&graph, days});
  return graph.cast(level.with("Min", graph.scalar(static_cast<double>(levels_of(part) - 1))).name,
                    Type::int64);
}

}  // namespace vnet::onnx_graph
