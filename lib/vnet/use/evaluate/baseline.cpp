#include "vnet/use/evaluate/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet {
namespace {

std::optional<std::string> positive_label(const Targets& targets) {
  const std::optional<std::size_t> index = targets.positive_class();
  return index ? std::optional(targets.classes[*index]) : std::nullopt;
}

void check_comparable(const Targets& ours, const Targets& theirs, const Path& file) {
  const bool same_positive = !ours.positive_class() || !theirs.positive_class() ||
                             positive_label(ours) == positive_label(theirs);
  const bool same_columns =
      std::ranges::equal(ours.columns, theirs.columns, [](const Target& a, const Target& b) {
        const auto is_unnamed = [](const Target& target) {
          return target.name == std::to_string(target.position + 1);
        };
        return is_unnamed(a) || is_unnamed(b) ? a.position == b.position
                                              : case_folded(a.name) == case_folded(b.name);
      });
  if (ours.task_name() == theirs.task_name() && same_positive && same_columns) return;
  throw Error(Failure::usage,
              fmt::format("--baseline {} has another {}", file.string(),
                          same_positive ? "task or target" : "positive class"),
              "compare models that answer the same question");
}

// The file as the baseline reads it, and what it knows of each row, by its number.
struct BaselineRows {
  Rows rows;
  std::vector<bool> has_target{}, is_suspect{};
};

// The training file is suspect but for the rows that the baseline is known to have left out. Any
// other file is the user's own choice of new rows, so there only a sure match counts.
BaselineRows read_for_baseline(const HeldOut& held_out, const ModelData& model,
                               std::size_t threads) {
  const DataSpec data = data_spec_for(model, held_out.reading);
  const std::optional<Provenance>& provenance = model.provenance;
  const SeenRows seen = provenance ? provenance->seen() : SeenRows{};
  BaselineRows read;
  const auto make_step = [&]() -> BlockStep {
    read = {};
    std::optional<Router> router;
    if (held_out.is_test_share && provenance) router.emplace(provenance->rule, data);
    return [&, router](const Table& table, Dataset& rows) mutable {
      if (router) std::ignore = router->parts_of(table, rows.truth, rows.facts, seen.spared);
      for (std::size_t row = 0; row < table.rows; ++row) {
        const RowFacts& facts = rows.facts[row];
        bool is_suspect = provenance && provenance->rule.duplicates == Duplicates::together &&
                          seen.rows.contains(facts.fingerprint);
        if (held_out.is_test_share)
          is_suspect =
              !provenance || (facts.is_spared == 0 && !seen.rows.excludes(facts.fingerprint));
        read.has_target.push_back(has_targets(rows.truth, row));
        read.is_suspect.push_back(is_suspect);
      }
      return std::vector<std::size_t>(table.rows, part::test);
    };
  };
  Notes already_told;
  read.rows = read_rows(held_out.source, model.preprocessing, data,
                        {.wanted = {.targets = true, .split_column = held_out.is_test_share},
                         .threads = threads,
                         .make_step = make_step},
                        already_told);
  return read;
}

// The candidate's rows that both models are scored on, by their numbers.
std::unordered_map<std::uint32_t, RowFacts> common_rows(const Rows& ours,
                                                        const BaselineRows& theirs,
                                                        const std::string& file, Notes& notes) {
  constexpr std::size_t fewest_rows = 10;
  std::unordered_map<std::uint32_t, RowFacts> rows;
  ours.for_each_chunk([&](const Chunk& chunk) {
    for (const std::uint32_t row : chunk.rows)
      rows.emplace(chunk.data->facts[row].number, chunk.data->facts[row]);
  });
  if (std::ranges::any_of(rows, [&](const auto& row) {
        return row.first >= theirs.has_target.size() || !theirs.has_target[row.first];
      }))
    throw Error(Failure::usage, fmt::format("--baseline {} takes other targets for missing", file),
                "give both models the same markers with --set data.missing");
  const auto is_suspect = [&](const auto& row) { return theirs.is_suspect[row.first]; };
  const std::size_t all = rows.size();
  const std::size_t fair = all - static_cast<std::size_t>(std::ranges::count_if(rows, is_suspect));
  if (fair == 0) {
    notes.warn(
        {Topic::held_out_rows},
        fmt::format("the baseline {} may have trained on every one of the rows, so its score is "
                    "too good; pass --data with rows that it has not seen",
                    file));
    return rows;
  }
  std::erase_if(rows, is_suspect);
  if (fair < all && fair < fewest_rows) {
    notes.warn(
        {Topic::held_out_rows},
        fmt::format("only {} of {} are new to the baseline {}, too few to compare on; train both "
                    "models with the same seed and data.test",
                    with_commas(fair), counted(all, "row"), file));
  } else if (10 * fair < 9 * all) {
    notes.caveat({Topic::held_out_rows},
                 fmt::format("the models are compared on {} of {}, since the baseline {} may have "
                             "trained on the others",
                             with_commas(fair), counted(all, "row"), file));
  }
  return rows;
}

}  // namespace

Comparison compare_with_baseline(const Baseline& baseline, const Candidate& candidate,
                                 const Device& device, Notes& notes) {
  const ModelData& ours = candidate.runner.model();
  const std::string name = baseline.metric.value_or(metric_names(headline_metric(ours.targets())));
  const std::string file = baseline.file.string();
  std::vector<Metric> metrics;
  demand_score(name, ours.targets(), ours.spec.data, "--metric", metrics);
  // A class that is new since the baseline is one that it gets wrong.
  ModelData earlier = Model::load(baseline.file).data();
  earlier.preprocessing.targets.admits_unknown_labels = true;
  check_comparable(ours.targets(), earlier.targets(), baseline.file);

  const BaselineRows theirs =
      read_for_baseline(candidate.held_out, earlier, device.usable_threads());
  const auto common = common_rows(candidate.rows, theirs, file, notes);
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
    const Estimate* const found = find_estimate(estimates, name);
    return found != nullptr ? *found : Estimate{name, std::nan(""), {}, {}, {}};
  };
  Runner runner(earlier, device);
  const Estimate reference = estimate_for(runner, theirs.rows, earlier.threshold);
  const Estimate own = estimate_for(candidate.runner, candidate.rows, candidate.threshold);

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
