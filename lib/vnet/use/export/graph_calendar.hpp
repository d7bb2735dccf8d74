#pragma once

#include "vnet/data/features/calendar.hpp"
#include "vnet/use/export/graph.hpp"

namespace vnet::onnx_graph {

/// `level_of` as ONNX nodes, for a matrix of one column of days.
[[nodiscard]] std::string add_calendar_level(Graph& graph, CalendarPart part,
                                             const std::string& days);

}  // namespace vnet::onnx_graph
