#pragma once

#include <string>

#include "vnet/model/metrics/evaluation.hpp"

namespace vnet {

/// The report's cards on how predictions meet the truth: confusion, ROC, precision against recall
/// and calibration, or predicted against actual.
[[nodiscard]] std::string prediction_cards(const Evaluation& evaluation);

}  // namespace vnet
