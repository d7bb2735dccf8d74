#include "vnet/fit/search/tuner.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tuple>

#include "vnet/core/digest.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/prepare/identity.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

// A trial is dropped if it is in the worse half at one of these shares of its epochs. They are not
// earlier, because a high rate under a falling schedule looks poor at first.
constexpr std::array rung_shares{0.25, 0.5};
constexpr std::size_t fewest_rivals = 4;

}  // namespace

Tuner::Tuner(const Config& config, const std::optional<std::string>& metric, const Device& device,
             TrialLog& log, Notes& notes, Ranks& ranks)
    : device_(device),
      ranks_(&ranks),
      log_(&log),
      notes_(notes.without_repeats()),
      seed_(agreed_seed(ranks, log.seed())),
      gates_(read_spec(config, layer_types()).require) {
  const std::optional<RunIdentity>& earlier = log.identity();
  if (ranks.any(earlier && earlier->format == FileFormat::first)) format_ = FileFormat::first;
  RunIdentity identity = prepare(config, metric);
  if (format_ == FileFormat::first && ranks.any(earlier && earlier->difference_from(identity) &&
                                                !base_.spec.data.train.value().is_pipe())) {
    format_ = FileFormat::current;
    table_.reset();
    identity = prepare(config, metric);
  }
  std::ignore = plan_trial(1);  // a misspelt path should not wait for the first trial to end
  log.start(identity, notes_);
}

RunIdentity Tuner::prepare(const Config& given, const std::optional<std::string>& metric) {
  Config config = given;
  if (const Spec spec = read_spec(config, layer_types());
      !spec.members.empty() &&
      (spec.search.empty() || std::ranges::any_of(spec.search, [](const SearchAxis& axis) {
         return axis.paths.starts_with("layers");
       }))) {
    notes_.notice("the search varies the config's own layers, so its members are set aside");
    config = config.with_assignment("members=null")
                 .with("ensemble", std::min(spec.ensemble, fold_count(spec)));
  }
  base_ = plan_for(config);
  seed_ = base_.spec.training.seed;
  if (!base_.rows.members.front().validation) {
    notes_.notice("trials need held-out rows, so data.validation is 0.2");
    base_ = plan_for(config.with("data.validation", 0.2));
  }
  const Objective& objective = base_.objective();
  const bool has_weights =
      base_.spec.data.weight && format_ != FileFormat::first && !base_.spec.data.validation.source;
  const std::string base =
      ScoreName(metric.value_or(std::string(has_weights ? weighted_prefix : "") +
                                metric_names(objective.error_metric())))
          .base;
  demand_score(base, objective, base_.spec.data, "--metric", base_.spec.metrics);
  score_name_ = (base_.rows.validation ? "val_" : "fold_") + base;
  require_same_plans(base_, *ranks_);
  search_ = base_.spec.search.empty() ? built_in_search(base_.spec)
                                      : std::exchange(base_.spec.search, {});
  resolved_ = Config(write_spec(base_.spec, SpecScope::config), config.name());

  RunIdentity identity = identify(base_);
  identity.config = Digest()
                        .add(identity.config)
                        .add(std::to_string(base_.spec.training.epochs))
                        .add(compact_json(write_search(search_)))
                        .add(score_name_)
                        .hex();
  return identity;
}

Plan Tuner::plan_for(const Config& config) {
  return make_plan(
      config.with_assignment("require=null"), seed_, device_.usable_threads(), notes_,
      {.shared = &table_, .without_test = true, .format = format_, .may_hold_trials = false});
}

TrialValues Tuner::values(std::size_t index) const { return draw_trial(search_, seed_, index); }

Plan Tuner::plan_trial(std::size_t index) {
  try {
    Plan plan = plan_for(with_values(resolved_, values(index)));
    if (plan.rows.members.front().validation) return plan;
    throw Error(Failure::usage, "a lone network has no held-out rows", "set data.validation");
  } catch (const Error& error) {
    throw error.within(fmt::format("trial {} ({})", index + 1, values_text(values(index))));
  }
}

bool Tuner::is_better(double a, double b) const {
  return higher_is_better(score_name_) ? a > b : a < b;
}

bool Tuner::lags_behind(std::span<const Trial> earlier_trials, std::size_t rung,
                        double score) const {
  std::size_t rivals = 0;
  std::size_t ahead = 0;
  for (const Trial& earlier : earlier_trials) {
    if (rung >= earlier.rungs.size()) continue;
    ++rivals;
    if (is_better(earlier.rungs[rung], score)) ++ahead;
  }
  return rivals >= fewest_rivals && 2 * ahead > rivals;
}

std::optional<Tuner::Outcome> Tuner::attempt(std::size_t index, std::span<const Trial> rivals,
                                             const std::function<bool()>& tick,
                                             const Deadline& deadline) {
  Plan plan = plan_trial(index);
  const std::string epoch_score = "val_" + ScoreName(score_name_).base;
  Trial trial;
  BestScore record;
  const auto epoch_done = [&](const Epoch& epoch) {
    const double score = find_score(epoch.validation, epoch_score).value_or(std::nan(""));
    if (std::isfinite(score)) record.offer(score, higher_is_better(epoch_score), 0, epoch.number);
    const std::size_t rung = trial.rungs.size();
    if (trial.end == Trial::End::dropped || rung == rung_shares.size() || !record.best ||
        static_cast<double>(epoch.number) <
            rung_shares.at(rung) * static_cast<double>(plan.spec.training.epochs))
      return;
    trial.rungs.push_back(*record.best);
    if (lags_behind(rivals, rung, *record.best)) trial.end = Trial::End::dropped;
  };
  const Callbacks callbacks{
      .tick = [&](const Ensemble&) { return trial.end != Trial::End::dropped && tick(); },
      .epoch_done = epoch_done};
  try {
    // A poor trial is no finding about the model that is kept.
    Notes warnings([this](Notes::Level level, const std::string& text) {
      if (level == Notes::Level::warning) notes_.warn(text);
    });
    std::optional<Trained> trained =
        train_in_time(plan, device_, deadline, callbacks, index == 0 ? notes_ : warnings);
    if (!trained)
      return trial.end == Trial::End::dropped ? std::optional(Outcome{trial}) : std::nullopt;
    trial.score = find_score(trained->scores, score_name_).value_or(std::nan(""));
    if (!std::isfinite(trial.score)) return Outcome{{Trial::End::diverged}};
    // One that stopped early keeps its best score from there on.
    trial.rungs.resize(rung_shares.size(), record.best.value_or(trial.score));
    plan.spec.require = gates_;
    return Outcome{trial, Best{index, std::move(plan.spec), std::move(*trained)}};
  } catch (const Error& error) {
    if (error.failure() != Failure::diverged) throw;
    return Outcome{{Trial::End::diverged}};
  }
}

std::optional<std::size_t> Tuner::best_index() const {
  const std::vector<Trial>& trials = log_->trials();
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].end == Trial::End::finished &&
        (!best || is_better(trials[i].score, trials[*best].score)))
      best = i;
  }
  return best;
}

std::optional<Tuner::Best> Tuner::run(const Limits& limits, const Hooks& hooks) {
  const auto may_go_on = [&] {
    return hooks.tick() && (!best_index() || limits.deadline.left() > 0);
  };
  std::optional<Best> best;
  for (bool complete = true; complete && log_->trials().size() < limits.trials;) {
    const std::size_t first = log_->trials().size();
    const std::size_t index = first + ranks_->rank();
    std::optional<Outcome> outcome;
    if (index < limits.trials && may_go_on())
      outcome =
          attempt(index, log_->trials(), may_go_on, best_index() ? Deadline{} : limits.deadline);
    complete = log_->add(outcome ? std::optional(outcome->trial) : std::nullopt);
    if (outcome && best_index() == index) best = std::move(outcome->model);
    for (std::size_t done = first; done < log_->trials().size(); ++done) hooks.trial_done(done);
  }
  // The best may be from before a resume, or from another rank; but training repeats itself.
  if (const auto index = best_index(); index && (!best || best->index != index) && hooks.tick()) {
    if (std::optional<Outcome> again = attempt(*index, {}, hooks.tick))
      best = std::move(again->model);
  }
  if (ranks_->any(!hooks.tick())) return std::nullopt;
  if (best) return best;
  throw Error(Failure::diverged, fmt::format("no trial gave a finite {}", score_name_),
              "search lower values of optimizer.learning_rate, or choose another --metric");
}

}  // namespace vnet
