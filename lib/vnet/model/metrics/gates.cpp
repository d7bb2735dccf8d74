#include "vnet/model/metrics/gates.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"

namespace vnet {

void demand_score(const std::string& base, const Targets& targets, const DataSpec& data,
                  const std::string& place, std::vector<Metric>& metrics) {
  const ScoreName name(base);
  if (name.is_weighted() && !data.weight)
    throw Error(Failure::usage,
                fmt::format("{}: {} needs rows that have weights", place, quote(base)),
                "name their column in data.weight");
  const std::vector<std::string> names = score_names(targets, metrics_for(targets));
  if (!name.prefix.empty() || std::ranges::count(names, name.bare()) == 0) {
    throw Error(
        Failure::usage,
        fmt::format("{}: a {} does not report {}", place, task_names(targets.task()), quote(base)),
        suggest(base, names));
  }
  const auto metric = name.metric();
  if (metric && std::ranges::count(metrics, *metric) == 0) metrics.push_back(*metric);
}

void demand_gate(const Requirement& gate, const Targets& targets, const DataSpec& data,
                 std::vector<Metric>& metrics) {
  demand_score(ScoreName(gate.metric).base, targets, data, "the requirement " + quote(gate.rule),
               metrics);
}

std::vector<Verdict> judge(std::span<const Requirement> requirements, const Scores& scores) {
  std::vector<Verdict> verdicts;
  for (const Requirement& requirement : requirements) {
    const double value = score_called(scores, requirement.metric).value_or(std::nan(""));
    verdicts.push_back({requirement.rule, value, requirement.passes(value)});
  }
  return verdicts;
}

}  // namespace vnet
