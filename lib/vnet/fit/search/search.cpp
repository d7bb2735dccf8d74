#include "vnet/fit/search/search.hpp"

#include <fmt/format.h>

#include "vnet/core/machine.hpp"
#include "vnet/fit/finish/diagnosis.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/model/metrics/registry.hpp"

namespace vnet {
namespace {

// Calibrating and scoring a model take about as long as so many epochs.
constexpr double epochs_to_finish = 1.5;

// Tells from a run's first moments how long all of it will take.
class Forecast {
 public:
  explicit Forecast(const Ensemble& ensemble) : ensemble_(ensemble) {}

  /// 0 while it is too early to say.
  [[nodiscard]] double seconds_to_go() const {
    constexpr double warm_up_seconds = 0.1;
    const double share = ensemble_.progress().share;
    if (clock_.seconds() < warm_up_seconds || share <= 0) return 0;
    return clock_.seconds() / share * (1 - share + finishing_share());
  }

  /// The share of the epochs with which a new run would end in time, if this one will not.
  [[nodiscard]] std::optional<double> needed_cut(double seconds_left) const {
    constexpr double margin = 0.85;
    const double share = ensemble_.progress().share;
    // A run that is half done ends sooner than a shorter one would be worth having.
    if (ensemble_.epochs() <= 1 || share > 0.5 || seconds_to_go() <= std::max(seconds_left, 0.0))
      return std::nullopt;
    return std::max(margin * seconds_left * share / clock_.seconds() - finishing_share(), 0.0);
  }

 private:
  [[nodiscard]] double finishing_share() const {
    return epochs_to_finish / static_cast<double>(ensemble_.epochs());
  }

  const Ensemble& ensemble_;
  Stopwatch clock_;
};

// Outputs that are not kept are computed whenever they are needed.
bool keeps_outputs(const Proposal& proposal) {
  const Rows& train = proposal.prepared->rows.train;
  if (proposal.role == Proposal::Role::candidates) return true;
  const std::size_t members = proposal.blend.spec.ensemble;
  const std::size_t values = train.size() / proposal.prepared->rows.folds.size() * members *
                             proposal.prepared->targets().width();
  return members > 1 && train->is_resident() &&
         static_cast<double>(values * sizeof(float)) < memory_limit() / 16;
}

// Trains the members that a proposal's blend lacks.
class Attempt {
 public:
  Attempt(Proposal proposal, Strategy* strategy, const SearchJob& job, Notes& notes)
      : proposal_(std::move(proposal)),
        strategy_(strategy),
        job_(job),
        checkpoints_(proposal_.is_checkpointed ? job.checkpoints : nullptr),
        ranks_(proposal_.is_shared ? *job.ranks : alone()),
        notes_(notes) {}

  Outcome run(RunFacts& facts) {
    while (true) {
      Ensemble ensemble(*proposal_.prepared, proposal_.blend.spec, job_.device, ranks_.share());
      start(ensemble, facts);
      if (train(ensemble)) return {Outcome::End::finished, collect(ensemble, facts)};
      if (!cut_) return {stopped_as_};
      Spec& spec = proposal_.blend.spec;
      spec = with_fewer_epochs(spec, std::exchange(cut_, {}).value());
      const std::size_t epochs = members_of(spec).front().training.epochs;
      notes_.notice(
          {Topic::time_budget},
          epochs > 1
              ? fmt::format("the time budget leaves room for only {} epochs", epochs)
              : "the time budget leaves room for one epoch at most, so the run may end late");
    }
  }

 private:
  void start(Ensemble& ensemble, RunFacts& facts) {
    if (const Precision dtype = proposal_.blend.spec.training.dtype;
        !ensemble.backend().multiplies_in(dtype)) {
      notes_.notice(
          {Topic::settings},
          fmt::format(
              "train.dtype {} is for --backend cuda{}, so this run uses float32",
              precision_names(dtype),
              dtype == Precision::bfloat16 ? ", or --backend cpu on AMD with avx512_bf16" : ""));
    }
    std::vector<SharedFitted>& members = proposal_.blend.members;
    members.resize(ensemble.size());
    std::vector<Snapshot> states;
    for (const SharedFitted& member : members)
      states.push_back(member ? Snapshot{.state = member->state, .best = member->weights}
                              : Snapshot{});
    ensemble.restore(std::move(states));
    if (checkpoints_ != nullptr && checkpoints_->start(proposal_, ensemble, notes_))
      facts.resumed_from_step = ensemble.progress().steps;
    if (job_.watcher.started) job_.watcher.started(proposal_, ensemble);
  }

  // Returns whether it ran to its end.
  bool train(Ensemble& ensemble) {
    const Watcher& watcher = job_.watcher;
    const Forecast forecast(ensemble);
    const auto tick = [&] {
      if (checkpoints_ != nullptr) checkpoints_->save_if_due(ensemble, notes_);
      if (ranks_.any(watcher.tick && !watcher.tick(proposal_, ensemble))) return false;
      if (proposal_.must_end) cut_ = forecast.needed_cut(job_.deadline.left());
      if (strategy_ != nullptr && !strategy_->goes_on(forecast.seconds_to_go()))
        stopped_as_ = Outcome::End::dropped;
      return !cut_ && stopped_as_ != Outcome::End::dropped;
    };
    const auto epoch_done = [&](const Epoch& epoch) {
      if (strategy_ != nullptr) strategy_->epoch_done(epoch);
      if (watcher.epoch_done) watcher.epoch_done(proposal_, epoch);
    };
    const bool has_ended = ensemble.run(
        {tick, epoch_done, [&] { exchange_members(ensemble, ranks_, Ensemble::Parts::state); }});
    if (checkpoints_ != nullptr && (!has_ended || checkpoints_->is_kept()))
      checkpoints_->save(ensemble, notes_);
    return has_ended;
  }

  Blend collect(Ensemble& ensemble, RunFacts& facts) {
    exchange_members(ensemble, ranks_, Ensemble::Parts::state_and_tensors);
    ensemble.finish();
    Blend blend = proposal_.blend;
    const std::vector<MemberSpec>& listed = blend.spec.members;
    for (std::size_t i = 0; i < ensemble.size(); ++i) {
      if (blend.members[i]) continue;
      blend.members[i] = std::make_shared<Fitted>(
          Fitted{listed.empty() ? MemberSpec() : listed[i % listed.size()],
                 ensemble.loop(i).state(), ensemble.weights(i),
                 keeps_outputs(proposal_) ? std::optional(ensemble.out_of_fold_outputs(i))
                                          : std::nullopt});
    }
    facts = {ensemble.history(), ensemble.rows_per_second(), facts.resumed_from_step,
             ensemble.backend().simd(), ensemble.threads()};
    return blend;
  }

  Proposal proposal_;
  Strategy* strategy_;
  const SearchJob& job_;
  Checkpoints* checkpoints_;
  Ranks& ranks_;
  Notes& notes_;
  std::optional<double> cut_;
  Outcome::End stopped_as_ = Outcome::End::interrupted;
};

// The best model so far.
class Leader {
 public:
  explicit Leader(std::string score_name) : score_name_(std::move(score_name)) {}

  // Makes a model of the outcome's blend, and says in the outcome how it did.
  void challenge(const Proposal& proposal, Outcome& outcome, const RunFacts& facts,
                 const SearchJob& job, const ProgressHook& progress) {
    Notes own;
    own.progress = progress;
    Trained trained = finish(proposal.prepared, outcome.blend, job.device, own);
    trained.run = facts;
    const bool is_contender = proposal.role == Proposal::Role::contender;
    outcome.score = score_called(trained.scores, score_name_).value_or(std::nan(""));
    if (is_contender && !std::isfinite(outcome.score)) outcome.end = Outcome::End::diverged;
    const bool is_better =
        higher_is_better(score_name_) ? outcome.score > score_ : outcome.score < score_;
    outcome.is_best = !is_contender || (std::isfinite(outcome.score) && (!best_ || is_better));
    if (!outcome.is_best) return;
    if (is_contender && job.watcher.improved) job.watcher.improved(trained);
    best_ = std::move(trained);
    score_ = outcome.score;
    notes_ = std::move(own);
  }

  [[nodiscard]] bool has_model() const { return best_.has_value(); }

  Trained take(Notes& notes) {
    if (!best_)
      throw Error(Failure::diverged, fmt::format("no trial gave a finite {}", score_name_),
                  "search lower values of optimizer.learning_rate, or choose another --metric");
    for (const Notes::Finding& finding : notes_.all()) notes.add(finding);
    return std::move(*best_);
  }

 private:
  std::string score_name_;
  std::optional<Trained> best_;
  double score_ = 0;
  Notes notes_;
};

}  // namespace

std::optional<Trained> search(Strategy& strategy, const SearchJob& job, Notes& notes) {
  Leader leader(strategy.score_name());
  RunFacts facts;
  bool is_interrupted = false;
  while (const std::optional<Proposal> proposal =
             is_interrupted ? std::nullopt : strategy.propose()) {
    Outcome outcome{Outcome::End::diverged};
    try {
      outcome = Attempt(*proposal, &strategy, job, notes).run(facts);
      if (outcome.end == Outcome::End::finished && proposal->role != Proposal::Role::candidates)
        leader.challenge(*proposal, outcome, facts, job, notes.progress);
    } catch (const Error& error) {
      if (error.failure() == Failure::resources && leader.has_model()) {
        outcome = {Outcome::End::dropped};  // A search goes on with what fits in memory.
      } else if (error.failure() == Failure::diverged &&
                 proposal->role == Proposal::Role::contender) {
        outcome = {Outcome::End::diverged};
      } else if (error.failure() == Failure::diverged) {
        throw Error(
            Failure::diverged, error.what(),
            diagnose(*proposal->prepared, proposal->blend.spec, {.has_diverged = true}, job.device)
                .value_or(error.hint()));
      } else {
        throw;
      }
    }
    is_interrupted = outcome.end == Outcome::End::interrupted;
    strategy.learn(outcome);
  }
  if (job.ranks->any(is_interrupted)) return std::nullopt;
  return leader.take(notes);
}

Blend train_networks(const Proposal& proposal, const Device& device, Notes& notes) {
  RunFacts facts;
  return Attempt(proposal, nullptr, {.device = device}, notes).run(facts).blend;
}

}  // namespace vnet
