#pragma once

#include <string>

#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/spec/json.hpp"

namespace vnet::commands {

// What `eval` shows beyond its metrics: classes and confusion, or residuals.

[[nodiscard]] std::string breakdown_text(const Evaluation& evaluation);
void add_breakdown(Json& json, const Evaluation& evaluation);

}  // namespace vnet::commands
