#include "vnet/model/metrics/gates.hpp"

#include <fmt/format.h>

#include "vnet/core/error.hpp"
#include "vnet/data/targets/positive.hpp"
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

void demand_ordered_score(const std::string& base, const Targets& targets, const DataSpec& data,
                          const std::string& place, std::vector<Metric>& metrics) {
  demand_score(base, targets, data, place, metrics);
  if (ScoreName(base).bounds() == Bounds::around_zero)
    throw Error(Failure::usage,
                fmt::format("{}: {} is best at 0, so it cannot rank models", place, quote(base)),
                "choose an error, and gate on both sides of the bias");
}

void demand_gate(const Requirement& gate, const Targets& targets, const DataSpec& data,
                 std::vector<Metric>& metrics) {
  using enum Metric;
  constexpr std::array about_the_positive{precision, recall, f1, average_precision, lift, bias};
  const ScoreName name(gate.metric);
  const std::string place = "the requirement " + quote(gate.rule);
  demand_score(name.base, targets, data, place, metrics);
  if (std::ranges::count(about_the_positive, name.metric().value_or(accuracy)) > 0)
    require_settled_positive(targets, place);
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
