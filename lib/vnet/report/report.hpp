#pragma once

#include <optional>
#include <span>
#include <string>

#include "vnet/metrics/gates.hpp"
#include "vnet/predict/runner.hpp"
#include "vnet/train/epoch.hpp"

namespace vnet {

struct ReportContent {
  std::string model_name;
  std::string rows_name;  ///< What the plotted rows are: `test rows`, `rows of new.csv`.
  Scores scores;
  double threshold = 0.5;
  std::span<const Epoch> history{};
  std::optional<std::size_t> best_epoch{};
  std::span<const Verdict> verdicts{};
  std::span<const std::string> warnings{};
  std::string config{};
};

/// One self-contained page, with no script and no use of the network.
[[nodiscard]] std::string html_report(const ReportContent& content, Runner& runner,
                                      const Rows& samples);

}  // namespace vnet
