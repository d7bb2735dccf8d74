#pragma once

#include <span>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/use/evaluate/drift.hpp"

namespace vnet {

/// One self-contained page, with a plot of each of the columns that have moved most.
[[nodiscard]] std::string drift_report(const Drift& drift, const std::string& model_name,
                                       const std::string& file_name,
                                       std::span<const Verdict> verdicts, const Notes& notes);

}  // namespace vnet
