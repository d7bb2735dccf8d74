#include "vnet/metrics/gates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/metrics/evaluation.hpp"

namespace vnet {

ScoreName::ScoreName(const std::string& name) : base(name) {
  for (const std::string_view known : {"train_", "fold_", "val_", "test_"}) {
    if (!name.starts_with(known)) continue;
    prefix = known;
    base = name.substr(known.size());
  }
}

void demand_score(const std::string& base, const Targets& targets, const std::string& place,
                  std::vector<Metric>& metrics) {
  const std::vector<std::string> names = score_names(targets, fitting_metrics(targets));
  if (std::ranges::count(names, base) == 0) {
    throw Error(Failure::usage,
                fmt::format("{}: a {} does not report {}", place,
                            targets.form == TargetForm::values ? "regression" : "classification",
                            quote(base)),
                suggest(base, names));
  }
  const auto metric = metric_names.find(base.substr(0, base.find('.')));
  if (metric && std::ranges::count(metrics, *metric) == 0) metrics.push_back(*metric);
}

std::vector<Verdict> judge(std::span<const Requirement> requirements, const Scores& scores) {
  std::vector<Verdict> verdicts;
  for (const Requirement& requirement : requirements) {
    const double value = find_score(scores, requirement.metric).value_or(std::nan(""));
    verdicts.push_back({requirement.rule, value, requirement.passes(value)});
  }
  return verdicts;
}

}  // namespace vnet
