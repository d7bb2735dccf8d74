#include "vnet/use/evaluate/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {
namespace {

// The same decisions, said of the class that is positive for the new model.
void adopt_positive(const Targets& ours, ModelData& baseline) {
  Targets& theirs = baseline.preprocessing.targets;
  if (!ours.positive_class() || !theirs.positive_class()) return;
  const std::size_t positive = find_class(theirs, ours.classes[ours.positive], "--baseline");
  if (std::exchange(theirs.positive, positive) != positive)
    baseline.threshold = 1 - baseline.threshold;
}

void check_comparable(const Targets& ours, const Targets& theirs, const std::string& file) {
  const bool same_columns =
      std::ranges::equal(ours.columns, theirs.columns, [](const Target& a, const Target& b) {
        const auto is_unnamed = [](const Target& target) {
          return target.name == std::to_string(target.position + 1);
        };
        return is_unnamed(a) || is_unnamed(b) ? a.position == b.position
                                              : case_folded(a.name) == case_folded(b.name);
      });
  if (ours.task_name() == theirs.task_name() && same_columns) return;
  throw Error(Failure::usage, fmt::format("--baseline {} has another task or target", file),
              "compare models that answer the same question");
}

// The file as the baseline reads it, and what it knows of each row, by its number.
struct BaselineRows {
  Rows rows;
  std::vector<bool> has_target{}, is_new{};
};

BaselineRows read_for_baseline(const HeldOut& held_out, const ModelData& model,
                               std::size_t threads) {
  const DataSpec data = data_spec_for(model, held_out.reading);
  std::optional<OverlapCheck> overlap;
  BaselineRows read;
  const auto make_step = [&]() -> BlockStep {
    read = {};
    overlap = overlap_check_for(held_out, model);
    return [&](const Table& table, Dataset& rows) {
      overlap.value().add(table, rows);
      for (std::size_t row = 0; row < table.rows; ++row)
        read.has_target.push_back(has_targets(rows.truth, row));
      return std::vector<std::size_t>(table.rows, part::test);
    };
  };
  Notes already_told;
  read.rows = read_rows(held_out.source, model.preprocessing, data,
                        {.wanted = {.targets = true, .split_column = held_out.is_test_share()},
                         .threads = threads,
                         .make_step = make_step},
                        already_told);
  read.is_new = overlap.value().new_rows();
  return read;
}

// The candidate's rows that both models are scored on, by their numbers.
std::unordered_map<std::uint32_t, RowFacts> common_rows(const CheckedRows& ours,
                                                        const BaselineRows& theirs,
                                                        const std::string& file, Notes& notes) {
  std::unordered_map<std::uint32_t, RowFacts> rows;
  ours.overlap.only_new(ours.rows).for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows)
      rows.emplace(chunk.data->facts[row].number, chunk.data->facts[row]);
  });
  if (std::ranges::any_of(rows, [&](const auto& row) {
        return row.first >= theirs.has_target.size() || !theirs.has_target[row.first];
      }))
    throw Error(Failure::usage, fmt::format("--baseline {} takes other targets for missing", file),
                "give both models the same markers with --set data.missing");
  std::erase_if(rows, [&](const auto& row) { return !theirs.is_new[row.first]; });
  const std::size_t all = ours.rows.size();
  const std::string finding =
      fmt::format("{} of {} are surely new both to the model and to the baseline {}",
                  with_commas(rows.size()), counted(all, "row"), file);
  if (rows.size() < std::min(all, fewest_new_rows)) {
    notes.caveat({Topic::held_out_rows},
                 finding +
                     ", too few for a verdict; pass --data with rows that neither has seen, or "
                     "train both with the same seed and data.test");
    return {};
  }
  if (10 * rows.size() < 9 * all)
    notes.caveat({Topic::held_out_rows}, finding + ", and only those are compared");
  return rows;
}

}  // namespace

Comparison compare_with_baseline(const Baseline& baseline, const Candidate& candidate,
                                 const Device& device, Notes& notes) {
  const ModelData& ours = candidate.runner.model();
  const std::string name = baseline.metric.value_or(metric_names(error_metric(ours.targets())));
  const std::string& file = baseline.name;
  std::vector<Metric> metrics;
  demand_ordered_score(name, ours.targets(), ours.spec.data, "--metric", metrics);
  // A class that is new since the baseline is one that it gets wrong.
  ModelData earlier = baseline.model.data();
  earlier.preprocessing.targets.admits_unknown_labels = true;
  check_comparable(ours.targets(), earlier.targets(), file);
  adopt_positive(ours.targets(), earlier);

  const BaselineRows theirs =
      read_for_baseline(candidate.held_out, earlier, device.usable_threads());
  const auto common = common_rows(candidate.rows, theirs, file, notes);
  const double none = std::nan("");
  if (common.empty())
    return {name, none,
            none, {none, none},
            0,    {fmt::format("{} (baseline {}, on too few new rows)", name, file), none, false}};

  const auto estimate_for = [&](Runner& runner, const Rows& rows, double threshold) {
    Evaluation evaluation(runner.model().targets(), threshold, runner.model().reference());
    runner.scorer().score(rows, [&](ScoredRow row) {
      const auto found = common.find(row.facts.number);
      if (found == common.end()) return;
      row.facts.cluster = found->second.cluster;
      row.facts.weight = found->second.weight;
      evaluation.add(row);
    });
    const Estimates estimates = estimate(evaluation, metrics);
    const Estimate* found = find_estimate(estimates, name);
    if (found == nullptr && ScoreName(name).is_unweighted())
      found = find_estimate(estimates, ScoreName(name).bare());
    return found != nullptr ? *found : Estimate{name, none, {}, {}, {}};
  };
  Runner runner(earlier, device);
  const Estimate reference = estimate_for(runner, theirs.rows, earlier.threshold);
  const Estimate own = estimate_for(candidate.runner, candidate.rows.rows, candidate.threshold);

  const bool upward = higher_is_better(name);
  const double bound =
      upward ? reference.value - baseline.tolerance : reference.value + baseline.tolerance;
  const std::string rule = fmt::format(
      "{}{}{:.6g} (baseline {}{})", name, upward ? ">=" : "<=", bound, file,
      baseline.tolerance > 0 ? fmt::format(", tolerance {:g}", baseline.tolerance) : "");
  return {.metric = name,
          .value = reference.value,
          .difference = own.value - reference.value,
          .interval = paired_interval(own, reference),
          .rows = common.size(),
          .verdict = {rule, own.value, upward ? own.value >= bound : own.value <= bound}};
}

}  // namespace vnet
