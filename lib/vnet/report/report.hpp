#pragma once

#include <optional>
#include <span>
#include <string>

#include "vnet/core/notes.hpp"
#include "vnet/engine/train/epoch.hpp"
#include "vnet/fit/blend.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/use/evaluate/baseline.hpp"
#include "vnet/use/evaluate/drift.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/use/evaluate/segments.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

struct ReportContent {
  std::string model_name;
  std::string rows_name;  ///< What the plotted rows are: `test rows`, `rows of new.csv`.
  /// The predictions to plot, unless they are the model's own for the rows that it is given.
  std::optional<Evaluation> predicted{};
  Scores scores;  ///< Without any, the page shows nothing that looks like a score.
  Estimates estimates{};
  double threshold = 0.5;
  std::span<const Epoch> history{};
  std::span<const std::size_t> best_epochs{};  ///< Of each member.
  const Blend* ensemble = nullptr;  ///< Its members' histories take the place of the one above.
  std::span<const Verdict> verdicts{};
  const Notes& notes;
  std::optional<Comparison> comparison{};
  std::span<const Segment> segments{};
  const Importances& importances;
  std::string config{};
  bool tests_intervals = true;       ///< False for rows that they were fitted on.
  std::optional<double> interval{};  ///< The level to show, if not 90%.
};

/// One self-contained page, with no script and no use of the network.
[[nodiscard]] std::string html_report(const ReportContent& content, Runner& runner,
                                      const Rows& samples);

/// Such a page for drift, with a plot of each of the columns that have moved most.
[[nodiscard]] std::string drift_report(const Drift& drift, const std::string& model_name,
                                       const std::string& file_name,
                                       std::span<const Verdict> verdicts, const Notes& notes);

}  // namespace vnet
