#include "vnet/fit/cross_validation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/model/metrics/findings.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/spec/json.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// Without a positive row these are 0 whatever the model does.
bool needs_positives(const std::string& name) {
  const std::optional<Metric> metric = ScoreName(name).metric();
  return metric == Metric::precision || metric == Metric::recall || metric == Metric::f1 ||
         metric == Metric::average_precision;
}

// As JSON text, for other ranks.
std::string train_fold(Plan& plan, const Device& device, Notes& notes) {
  Checkpoints none({});
  const bool has_positives = !lacks_positives(plan.objective(), plan.rows.test);
  Json result{{"training_rows", plan.rows.train.size()}, {"rows", plan.rows.test.size()}};
  // Every fold would word the same finding with its own figures.
  Notes own([&](Notes::Level level, const std::string& text) {
    if (level == Notes::Level::warning) notes.warn(text);
  });
  const Trained trained = train(plan, device, none, {}, notes.findings().empty() ? notes : own)
                              .value();  // nothing interrupts it
  for (const auto& [full_name, value] : trained.scores) {
    const ScoreName name(full_name);
    if (name.prefix == "test_")
      result["scores"][name.base] =
          has_positives || !needs_positives(name.base) ? value : std::nan("");
  }
  return compact_json(result);
}

FoldResult read_fold(const Json& json) {
  FoldResult fold{json["training_rows"], json["rows"], {}};
  for (const auto& [name, value] : json["scores"].items())
    fold.scores.emplace_back(name, value.is_null() ? std::nan("") : value.get<double>());
  return fold;
}

void summarise(CrossValidation& result, Notes& notes) {
  std::vector<std::string> partial;
  for (const auto& [name, first_value] : result.folds.front().scores) {
    std::vector<double> values;
    for (const FoldResult& fold : result.folds) {
      if (const double value = find_score(fold.scores, name).value_or(std::nan(""));
          !std::isnan(value))
        values.push_back(value);
    }
    if (!values.empty() && values.size() < result.folds.size()) partial.push_back(name);
    const auto count = static_cast<double>(values.size());
    const auto [mean, deviation] =
        values.empty() ? Scaling{std::nan(""), std::nan("")} : standard_scaling(values);
    result.means.emplace_back(name, mean);
    result.deviations.emplace_back(name, deviation * std::sqrt(count / (count - 1)));
  }
  if (partial.empty()) return;
  notes.finding(
      fmt::format("some folds lack a class, and are left out of the mean of {}; lower --folds to "
                  "score every fold",
                  join(partial, ", ")));
}

}  // namespace

CrossValidation cross_validate(const Config& config, const CrossValidationJob& job,
                               const Device& device, Notes& notes, Ranks& ranks) {
  const Config ungated = config.with_assignment("require=null");
  Notes once = notes.without_repeats();
  SharedTable table;
  CrossValidation result;
  const auto plan_fold = [&](std::size_t index) {
    Plan plan = make_plan(ungated, job.seed, device.usable_threads(), once,
                          {.shared = &table, .fold = Fold{index, job.folds}});
    for (const Requirement& gate : job.gates) {
      demand_score(gate.metric, plan.objective(), plan.spec.data,
                   "the requirement " + quote(gate.rule), plan.spec.metrics);
    }
    return plan;
  };
  std::optional<Plan> plan = plan_fold(0);
  require_same_plans(*plan, ranks);
  job.first_planned(*plan);

  for (std::size_t first = 0; first < job.folds; first += ranks.size()) {
    std::string own;
    if (const std::size_t index = first + ranks.rank(); index < job.folds) {
      if (index > 0) plan.reset();  // so that two are never in memory
      own = train_fold(plan ? *plan : plan.emplace(plan_fold(index)), device, once);
    }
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
