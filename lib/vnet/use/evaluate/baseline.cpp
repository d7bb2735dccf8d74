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
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/model.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/model/objective/choice.hpp"
#include "vnet/data/targets/objective.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

std::optional<std::string> positive_label(const Objective& objective) {
  const std::optional<std::size_t> index = objective.positive();
  return index ? std::optional(objective.targets().classes[*index]) : std::nullopt;
}

void check_comparable(const Objective& ours, const Objective& theirs, const Path& file) {
  const bool same_positive =
      !ours.positive() || !theirs.positive() || positive_label(ours) == positive_label(theirs);
  const bool same_columns = std::ranges::equal(
      ours.targets().columns, theirs.targets().columns, [](const Target& a, const Target& b) {
        const auto is_unnamed = [](const Target& target) {
          return target.name == std::to_string(target.position + 1);
        };
        return is_unnamed(a) || is_unnamed(b) ? a.position == b.position
                                              : case_folded(a.name) == case_folded(b.name);
      });
  if (ours.name() == theirs.name() && same_positive && same_columns) return;
  throw Error(Failure::usage,
              fmt::format("--baseline {} has another {}", file.string(),
                          same_positive ? "task or target" : "positive class"),
              "compare models that answer the same question");
}

// The file as the baseline reads it, and what it knows of each row, by its number.
struct BaselineRows {
  Rows rows;
  std::vector<bool> has_target{}, is_suspect{};
  bool is_known = true;  // whether `is_suspect` can be relied on
};

// The training file is suspect but for the rows that the baseline is known to have left out. Any
// other file is the user's own choice of new rows, so there only a sure match counts.
BaselineRows read_for_baseline(const HeldOut& held_out, const ModelData& model,
                               std::size_t threads) {
  const DataSpec data = data_spec_for(model, held_out.reading);
  const std::optional<Provenance>& provenance = model.provenance;
  const SeenRows seen = provenance ? provenance->seen() : SeenRows{};
  BaselineRows read;
  const auto make_router = [&]() -> Router {
    read = {};
    Router own;
    if (held_out.is_test_share)
      own = provenance ? router_for(provenance->rule, data, seen.spared)
                       : router_by_position(model, data, read.is_known);
    return [&, own](const Table& table, Dataset& rows) {
      const std::vector<std::size_t> parts = own ? own(table, rows) : std::vector<std::size_t>();
      for (std::size_t row = 0; row < table.rows; ++row) {
        const RowFacts& facts = rows.facts[row];
        bool is_suspect = provenance && provenance->rule.duplicates == Duplicates::together &&
                          seen.rows.contains(facts.fingerprint);
        if (own)
          is_suspect = provenance
                           ? facts.is_spared == 0 && !seen.rows.excludes(facts.fingerprint)
                           : parts[row] >= part::first_training;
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
                         .make_router = make_router},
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
  if (!theirs.is_known) {
    notes.warn(fmt::format(
        "the baseline {} holds out rows by their positions, and the file has changed since, so it "
        "may be scored on rows that it trained on; pass --data with rows that it has not seen",
        file));
    return rows;
  }

  const auto is_suspect = [&](const auto& row) { return theirs.is_suspect[row.first]; };
  const std::size_t all = rows.size();
  const std::size_t fair = all - static_cast<std::size_t>(std::ranges::count_if(rows, is_suspect));
  if (fair == 0) {
    notes.warn(
        fmt::format("the baseline {} may have trained on every one of the rows, so its score is "
                    "too good; pass --data with rows that it has not seen",
                    file));
    return rows;
  }
  std::erase_if(rows, is_suspect);
  if (fair < all && fair < fewest_rows) {
    notes.warn(
        fmt::format("only {} of {} are new to the baseline {}, too few to compare on; train both "
                    "models with the same seed and data.test",
                    with_commas(fair), counted(all, "row"), file));
  } else if (10 * fair < 9 * all) {
    notes.finding(fmt::format(
        "the models are compared on {} of {}, since the baseline {} may have trained on the others",
        with_commas(fair), counted(all, "row"), file));
  }
  return rows;
}

}  // namespace

Comparison compare_with_baseline(const Baseline& baseline, const Candidate& candidate,
                                 const Device& device, Notes& notes) {
  const ModelData& ours = candidate.runner.model();
  const std::string name =
      baseline.metric.value_or(metric_names(ours.objective().headline_metric()));
  const std::string file = baseline.file.string();
  std::vector<Metric> metrics;
  demand_score(name, ours.objective(), ours.spec.data, "--metric", metrics);
  // A class that is new since the baseline is one that it gets wrong.
  ModelData earlier = Model::load(baseline.file).data();
  earlier.preprocessing.objective = admitting_unknown_labels(earlier.objective());
  check_comparable(ours.objective(), earlier.objective(), baseline.file);

  const BaselineRows theirs =
      read_for_baseline(candidate.held_out, earlier, device.usable_threads());
  const auto common = common_rows(candidate.rows, theirs, file, notes);
  const auto estimate_for = [&](Runner& runner, const Rows& rows, double threshold) {
    Evaluation evaluation(runner.model().objective(), threshold, runner.model().reference());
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
