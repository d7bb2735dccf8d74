#include "vnet/fit/strategies/tuner.hpp"

#include <fmt/format.h>

#include "vnet/core/digest.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/search/identity.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

// A trial is dropped if it is in the worse half at one of these shares of its epochs. They are not
// earlier, because a high rate under a falling schedule looks poor at first.
constexpr std::array rung_shares{0.25, 0.5};
constexpr std::size_t fewest_rivals = 4;

Config with_searchable_layers(const Config& config, Notes& notes) {
  const Spec spec = read_spec(config, layer_types());
  const auto varies_layers = [](const SearchAxis& axis) {
    return axis.paths.starts_with("layers");
  };
  if (spec.members.empty() ||
      (!spec.search.empty() && std::ranges::none_of(spec.search, varies_layers)))
    return config;
  notes.notice({Topic::settings},
               "the search varies the config's own layers, so its members are set aside");
  return config.with_assignment("members=null")
      .with("ensemble", std::min(spec.ensemble, fold_count(spec)));
}

// Then the trials' out-of-fold scores would be of different rows.
bool varies_folds(const Search& search) {
  return std::ranges::any_of(search, [](const SearchAxis& axis) {
    return axis.paths.find("ensemble") != std::string::npos || axis.paths.ends_with("members") ||
           axis.paths.ends_with("fold");
  });
}

bool has_judging_rows(const Prepared& prepared) {
  return prepared.spec.ensemble > 1 || prepared.rows.validation;
}

}  // namespace

Tuner::Tuner(const Config& config, TuningJob job, TrialLog& log, Notes& notes)
    : job_(std::move(job)),
      log_(&log),
      notes_(&notes),
      seed_(agreed_seed(*job_.ranks, log.seed())) {
  const Config searchable = with_searchable_layers(config, notes);
  base_ = prepare_config(searchable);
  seed_ = base_.spec.training.seed;
  const bool is_series = base_.spec.data.split.by == SplitSpec::By::time;
  borrows_latest_rows_ = is_series && !base_.rows.validation;
  if (!has_judging_rows(base_) ||
      (!base_.rows.validation && (varies_folds(base_.spec.search) || is_series))) {
    notes.notice({Topic::settings}, "trials need held-out rows, so data.validation is 0.2");
    base_ = prepare_config(searchable.with("data.validation", 0.2));
  }
  require_same_runs(base_, *job_.ranks);

  Spec spec = base_.spec;
  const std::string metric =
      ScoreName(job_.metric.value_or(metric_names(error_metric(base_.targets())))).base;
  demand_ordered_score(metric, base_.targets(), spec.data, "--metric", spec.metrics);
  score_name_ = (base_.rows.validation ? "val_" : fold_prefix(spec)) + metric;
  search_ = spec.search.empty() ? built_in_search(spec) : std::exchange(spec.search, {});
  resolved_ = Config(write_spec(spec, SpecScope::config), config.name());
  std::ignore = prepare_trial(1);  // a misspelt path should not wait for the first trial to end

  RunIdentity identity = identify(base_, spec, log.format());
  identity.config = Digest()
                        .add(identity.config)
                        .add(std::to_string(spec.training.epochs))
                        .add(compact_json(write_search(search_)))
                        .add(score_name_)
                        .hex();
  log.start(identity, notes);
}

Prepared Tuner::prepare_config(const Config& config) {
  return prepare(config.with_assignment("require=null"),
                 {.seed = seed_,
                  .threads = job_.threads,
                  .shared = &table_,
                  .without_test = true,
                  .columns = job_.columns,
                  .may_hold_trials = false},
                 *notes_);
}

TrialValues Tuner::values(std::size_t index) const { return draw_trial(search_, seed_, index); }

SharedPrepared Tuner::prepare_trial(std::size_t index) {
  try {
    return std::make_shared<const Prepared>(prepare_config(with_values(resolved_, values(index))));
  } catch (const Error& error) {
    throw error.within(fmt::format("trial {} ({})", index + 1, values_text(values(index))));
  }
}

std::optional<Proposal> Tuner::propose() {
  if (!has_ended_ && log_->trials().size() < job_.trials) {
    if (const std::size_t index = log_->trials().size() + job_.ranks->rank();
        index < job_.trials && has_time()) {
      const SharedPrepared prepared = prepare_trial(index);
      running_ = {index, prepared->spec.training.epochs};
      return Proposal{prepared, {prepared->spec}, Proposal::Role::contender, !best_index()};
    }
    end_round(std::nullopt);
  }
  // The best may be from before a resume, or from another rank; but training repeats itself.
  if (!best_index() || in_hand_ == best_index()) return std::nullopt;
  in_hand_ = best_index();
  const SharedPrepared prepared = prepare_trial(in_hand_.value());
  return Proposal{prepared, {prepared->spec}, Proposal::Role::model};
}

void Tuner::epoch_done(const Epoch& epoch) {
  if (!running_) return;
  auto& [index, epochs, trial, record] = *running_;
  const std::string name = "val_" + ScoreName(score_name_).base;
  const double score = score_called(epoch.validation, name).value_or(std::nan(""));
  if (std::isfinite(score)) record.offer(score, higher_is_better(name), 0, epoch.number);
  const std::size_t rung = trial.rungs.size();
  if (trial.end == Outcome::End::dropped || rung == rung_shares.size() || !record.best ||
      static_cast<double>(epoch.number) < rung_shares.at(rung) * static_cast<double>(epochs))
    return;
  trial.rungs.push_back(*record.best);
  if (lags_behind(rung, *record.best)) trial.end = Outcome::End::dropped;
}

bool Tuner::goes_on(double /*seconds_to_go*/) const {
  return !running_ || (running_->trial.end != Outcome::End::dropped && has_time());
}

void Tuner::learn(const Outcome& outcome) {
  if (!running_) return;
  auto [index, epochs, trial, record] = std::exchange(running_, {}).value();
  if (outcome.is_best) in_hand_ = index;
  if (outcome.end == Outcome::End::diverged) return end_round(Trial{outcome.end});
  if (outcome.end == Outcome::End::dropped && has_time())
    trial.end = outcome.end;  // It is too large.
  // One that the clock or a signal ended is tried again after a resume.
  if (outcome.end != trial.end) return end_round(std::nullopt);
  if (outcome.end == Outcome::End::finished) {
    trial.score = outcome.score;
    // One that stopped early keeps its best score from there on.
    trial.rungs.resize(rung_shares.size(), record.best.value_or(trial.score));
  }
  end_round(trial);
}

void Tuner::end_round(const std::optional<Trial>& own) {
  const std::size_t first = log_->trials().size();
  has_ended_ = !log_->add(own);
  for (std::size_t index = first; index < log_->trials().size(); ++index) job_.trial_done(index);
}

bool Tuner::is_better(double a, double b) const {
  return higher_is_better(score_name_) ? a > b : a < b;
}

bool Tuner::lags_behind(std::size_t rung, double score) const {
  std::size_t rivals = 0;
  std::size_t ahead = 0;
  for (const Trial& earlier : log_->trials()) {
    if (rung >= earlier.rungs.size()) continue;
    ++rivals;
    if (is_better(earlier.rungs[rung], score)) ++ahead;
  }
  return rivals >= fewest_rivals && 2 * ahead > rivals;
}

std::optional<std::size_t> Tuner::best_index() const {
  const std::vector<Trial>& trials = log_->trials();
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].end == Outcome::End::finished &&
        (!best || is_better(trials[i].score, trials[*best].score)))
      best = i;
  }
  return best;
}

}  // namespace vnet
