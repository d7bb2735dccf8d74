#include "vnet/data/schema/probe.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_set>

#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

constexpr std::size_t most_probe_signals = 4;

void add_signal(Probe& probe, std::vector<double> values) {
  const Scaling scaling = standard_scaling(values);
  if (!(scaling.scale > 0) || probe.signals.size() == most_probe_signals) return;
  for (double& value : values) value = scaling.apply(value);
  probe.signals.push_back(std::move(values));
}

void add_target(Probe& probe, const Column& target, std::optional<Task> task) {
  constexpr std::size_t most_classes = 20;
  const bool has_classes = target.holds_texts() || task == Task::classification;
  std::vector<double> values;
  std::map<double, std::size_t> counts;
  for (const std::uint32_t row : probe.rows) {
    values.push_back(target.value_or_code(row));
    if (has_classes || counts.size() <= most_classes) ++counts[values.back()];
  }
  if (!target.holds_texts() && (!has_classes || counts.size() > 2)) {
    // A few wild values would drown all others.
    const double low = quantile(values, 0.02);
    const double high = quantile(values, 0.98);
    std::vector<double> tamed = values;
    for (double& value : tamed) value = low < high ? std::clamp(value, low, high) : value;
    add_signal(probe, std::move(tamed));
    // Numbers that are taken for classes may still have an order.
    if (!has_classes && (task || counts.size() <= 2 || counts.size() > most_classes)) return;
  }
  std::vector<std::pair<double, std::size_t>> classes(counts.begin(), counts.end());
  std::ranges::stable_sort(classes, std::greater{}, &std::pair<double, std::size_t>::second);
  classes.resize(std::min(classes.size() - 1, most_probe_signals));
  for (const auto& [label, count] : classes) {
    std::vector<double> flags(values.size());
    for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = values[i] == label ? 1 : 0;
    add_signal(probe, std::move(flags));
  }
}

}  // namespace

Probe make_probe(const Table& table, const Truth& truth, RowList rows, std::optional<Task> task) {
  const std::vector<const Column*> targets = table.with_role(Role::target);
  for (const Column* target : targets)
    std::erase_if(rows, [&](std::uint32_t row) { return target->is_missing(row); });
  Probe probe{rows, rows, {}};
  std::erase_if(probe.rows, [&](std::uint32_t row) { return !has_targets(truth, row); });
  for (const Column* target : targets) {
    if (!probe.rows.empty()) add_target(probe, *target, task);
  }
  return probe;
}

RowList distinct_rows(const Table& table, const RowList& rows) {
  std::vector<std::uint64_t> hashes(rows.size());
  for (const Column* column : table.with_role(Role::feature)) {
    constexpr std::uint64_t odd_factor = 0x9e3779b97f4a7c15;
    for (std::size_t i = 0; i < rows.size(); ++i)
      hashes[i] = (std::rotl(hashes[i], 29) ^
                   std::bit_cast<std::uint64_t>(column->value_or_code(rows[i]))) *
                  odd_factor;
  }
  std::unordered_set<std::uint64_t> seen(rows.size());
  RowList distinct;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (seen.insert(hashes[i]).second) distinct.push_back(rows[i]);
  }
  return distinct;
}

}  // namespace vnet
