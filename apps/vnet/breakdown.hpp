#pragma once

#include <string>

#include "vnet/model/metrics/evaluation.hpp"

namespace vnet::app {

// What `eval` shows beyond its metrics: classes and confusion, or residuals.

[[nodiscard]] std::string breakdown_text(const Evaluation& evaluation);
void add_breakdown(Json& json, const Evaluation& evaluation);

}  // namespace vnet::app
