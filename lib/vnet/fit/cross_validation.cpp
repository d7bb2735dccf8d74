#include "vnet/fit/cross_validation.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <map>

#include "vnet/core/text.hpp"
#include "vnet/data/table/statistics.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {
namespace {

// Without a positive row these are 0 whatever the model does.
bool needs_positives(const std::string& name) {
  const std::optional<Metric> metric = ScoreName(name).metric();
  return metric == Metric::precision || metric == Metric::recall || metric == Metric::f1 ||
         metric == Metric::average_precision;
}

// As JSON text, for other ranks.
std::string train_fold(Prepared prepared, const SearchJob& job, Notes& notes) {
  const bool has_positives = !lacks_positives(prepared.targets(), prepared.rows.test);
  Json result{{"training_rows", prepared.rows.train.size()}, {"rows", prepared.rows.test.size()}};
  Notes own;
  const Trained trained = train(std::move(prepared), job, own).value();  // nothing interrupts it
  // Every fold would word the same notice with its own figures.
  for (const Notes::Finding& finding : own.all()) {
    if (finding.level == Notes::Level::warning || !notes.has(finding.about.topic))
      notes.add(finding);
  }
  for (const auto& [full_name, value] : trained.scores) {
    const ScoreName name(full_name);
    if (name.prefix == "test_")
      result["scores"].push_back(Json::array(
          {name.base, has_positives || !needs_positives(name.base) ? value : std::nan("")}));
  }
  return compact_json(result);
}

// Reports the share of all folds that is done. Trials take about two thirds of a fold's time.
Watcher watcher_of_fold(std::size_t index, std::size_t folds, const Notes& notes) {
  if (!notes.progress) return {};
  return {
      .tick = [=, &notes, done = 0.0](const Proposal& proposal, const Ensemble& ensemble) mutable {
        const double trials = proposal.prepared->recipe.has_trials ? 2.0 / 3 : 0;
        const double share = ensemble.progress().share;
        done = std::max(done, proposal.role == Proposal::Role::model ? std::lerp(trials, 1, share)
                                                                     : trials * share);
        notes.progress("folds", (static_cast<double>(index) + done) / static_cast<double>(folds));
        return true;
      }};
}

FoldResult read_fold(const Json& json) {
  FoldResult fold{json["training_rows"], json["rows"], {}};
  for (const Json& score : json["scores"])
    fold.scores.emplace_back(score[0], score[1].is_null() ? std::nan("") : score[1].get<double>());
  return fold;
}

void summarise(CrossValidation& result, Notes& notes) {
  std::vector<std::string> partial;
  std::map<std::string, std::vector<double>> defined;
  for (const FoldResult& fold : result.folds) {
    for (const auto& [name, value] : fold.scores) {
      if (!std::isnan(value)) defined[name].push_back(value);
    }
  }
  for (const auto& [name, first_value] : result.folds.front().scores) {
    const std::vector<double>& values = defined[name];
    if (!values.empty() && values.size() < result.folds.size()) partial.push_back(name);
    const auto count = static_cast<double>(values.size());
    const auto [mean, deviation] =
        values.empty() ? Scaling{std::nan(""), std::nan("")} : standard_scaling(values);
    result.means.emplace_back(name, mean);
    result.deviations.emplace_back(name, deviation * std::sqrt(count / (count - 1)));
  }
  if (partial.empty()) return;
  notes.caveat(
      {Topic::rare_classes},
      fmt::format("some folds lack a class, and are left out of the mean of {}; lower --folds to "
                  "score every fold",
                  join(partial, ", ")));
}

}  // namespace

CrossValidation cross_validate(const Config& config, const CrossValidationJob& job,
                               const Device& device, Notes& notes, Ranks& ranks) {
  const Config ungated = config.with_assignment("require=null");
  SharedTable table;
  CrossValidation result;
  const auto prepare_fold = [&](std::size_t index) {
    Prepared prepared = prepare(ungated,
                                {.seed = job.seed,
                                 .threads = device.usable_threads(),
                                 .shared = &table,
                                 .fold = Fold{index, job.folds},
                                 .columns = job.columns},
                                notes);
    for (const Requirement& gate : job.gates)
      demand_gate(gate, prepared.targets(), prepared.spec.data, prepared.spec.metrics);
    return prepared;
  };
  std::optional<Prepared> first_fold = prepare_fold(0);
  require_same_runs(*first_fold, ranks);
  job.first_prepared(*first_fold);
  if (!ranks.leads()) first_fold.reset();
  for (std::size_t first = 0; first < job.folds; first += ranks.size()) {
    std::string own;
    if (const std::size_t index = first + ranks.rank(); index < job.folds)
      own = train_fold(index == 0 ? std::exchange(first_fold, {}).value() : prepare_fold(index),
                       {.device = device, .watcher = watcher_of_fold(index, job.folds, notes)},
                       notes);
    for (const std::string& text : ranks.gather(own)) {
      if (text.empty()) continue;
      result.folds.push_back(read_fold(Json::parse(text)));
      job.fold_done(result.folds.size() - 1, result.folds.back());
    }
  }
  summarise(result, notes);
  return result;
}

}  // namespace vnet
