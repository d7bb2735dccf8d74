#pragma once

#include <string>
#include <vector>

#include "vnet/model/model_data.hpp"
#include "vnet/use/export/c_source.hpp"

namespace vnet {

// A regression's outputs, as model/targets/prediction.cpp and use/intervals.cpp compute them.

/// Statements that turn the network's outputs in `y` into `outputs`.
[[nodiscard]] std::vector<std::string> c_value_lines(const CSource& source, const Targets& targets);

/// Defines `@predict_interval`, after `@predict`, for a model that has intervals.
void add_c_intervals(CSource& source, const ModelData& model);

}  // namespace vnet
