#include "vnet/predict/held_out.hpp"

#include <fmt/format.h>

#include "vnet/dataset/spooling.hpp"
#include "vnet/metrics/registry.hpp"
#include "vnet/model/model.hpp"
#include "vnet/predict/runner.hpp"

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

}  // namespace

DataSpec data_spec_for(const ModelData& model, const DataSpec& reading) {
  DataSpec data = model.spec.data;
  data.dialect = reading.dialect;
  data.cells = with_overrides(data.cells, reading.cells);
  return data;
}

Rows read_held_out(const HeldOut& rows, const ModelData& model, std::size_t threads, Notes& notes) {
  DataSpec data = data_spec_for(model, rows.reading);
  if (!rows.is_test_share) return read_rows(rows.source, model.preprocessing, data, threads, notes);

  // The model's own share and seed, so that no row that it trained on is scored.
  if (data.test.share == 0) {
    throw Error(Failure::usage,
                "data.test is a share of the training file, but the model was trained without one",
                "train it again with this config, or pass --data");
  }
  data.weight.reset();
  ScoringReader reader(rows.source, model.preprocessing, data,
                       {.targets = true, .training_columns = true}, notes);
  const std::uint64_t seed = model.spec.seed.value_or(0);
  if (model.stream_times) {
    const StreamSplit split = StreamSplit(data, seed, *model.stream_times, {}, 0);
    Rows test =
        spool_rows(reader, {.threads = threads, .split = &split}, notes).rows(StreamSplit::test);
    if (!test) throw too_few_to_stream(reader.heading().source);
    return test;
  }
  const Table table = reader.read_all(threads, notes);
  const auto all = std::make_shared<Dataset>(encode_rows(table, reader.encoder(), threads));
  return {all, split_rows({table, all->truth, model.objective(), data, seed},
                          rows_with_targets(table, all->truth, notes))
                   .test};
}

Verdict compare_with_baseline(const Baseline& baseline, const HeldOut& held_out,
                              const Rows& samples, const ModelData& scored, const Scores& scores,
                              const Device& device) {
  const Objective& objective = scored.objective();
  const std::string name = baseline.metric.value_or(metric_names(objective.headline_metric()));
  std::vector<Metric> metrics;
  demand_score(name, objective, "--metric", metrics);
  const Model model = Model::load(baseline.file);
  check_comparable(objective, model.data().objective(), baseline.file);

  Notes already_told;
  const std::size_t threads = device.usable_threads();
  // On disk, rows have no numbers, so a test share is drawn again by the scored model's rule.
  ModelData reading{model.data().spec, model.data().preprocessing, 0, {}, scored.stream_times};
  reading.spec.seed = scored.spec.seed;
  reading.spec.data.test = scored.spec.data.test;
  reading.spec.data.split = scored.spec.data.split;
  Rows theirs = read_held_out(
      {held_out.source, held_out.reading, held_out.is_test_share && !samples->is_resident()},
      reading, threads, already_told);
  const bool in_memory = theirs->is_resident() && samples->is_resident();
  if (in_memory ? !std::ranges::includes(theirs->sample().rows, samples->sample().rows)
                : theirs.size() != samples.size()) {
    throw Error(
        Failure::usage,
        fmt::format("--baseline {} takes other targets for missing", baseline.file.string()),
        "give both models the same markers with --set data.missing");
  }
  if (in_memory) theirs = {theirs->sample().data, samples->sample().rows};
  Runner runner(model.data(), device);
  const double reference =
      find_score(scores_of(runner.evaluate(theirs, model.data().threshold), metrics), name)
          .value_or(std::nan(""));
  const double value = find_score(scores, name).value_or(std::nan(""));

  const bool upward = higher_is_better(name);
  const double bound = upward ? reference - baseline.tolerance : reference + baseline.tolerance;
  return {
      fmt::format(
          "{}{}{:.6g} (baseline {}{})", name, upward ? ">=" : "<=", bound, baseline.file.string(),
          baseline.tolerance > 0 ? fmt::format(", tolerance {:g}", baseline.tolerance) : ""),
      value, upward ? value >= bound : value <= bound};
}

}  // namespace vnet
