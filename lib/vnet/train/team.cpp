#include "vnet/train/team.hpp"

#include <algorithm>
#include <utility>

#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/stopwatch.hpp"

namespace vnet {
namespace {

// Long enough to forget the cost of starting threads, short enough to answer a signal at once.
constexpr double seconds_in_a_round = 0.05;

TrainingOptions member_options(TrainingOptions options, std::size_t index, std::size_t count) {
  options.seed = member_seed(options.seed, index, count);
  if (count > 1 && !options.early_stopping) options.early_stopping = {.patience = options.epochs};
  return options;
}

}  // namespace

struct Team::Member {
  Sequential* network;
  MemberRows rows;
  std::unique_ptr<Backend> backend;
  Loop loop;
  Scorer scorer;

  Member(Sequential& own_network, MemberRows own_rows, const TrainingOptions& options,
         const Targets& targets, const Device& device)
      : network(&own_network),
        rows(std::move(own_rows)),
        backend(make_backend(device)),
        loop(own_network, *backend, options, rows.train),
        scorer({network, 1}, loop.result(), options.loss, targets) {}

  [[nodiscard]] Scored score_watched() {
    return scorer.score(*rows.watched.data, rows.watched.rows);
  }

  [[nodiscard]] Scores validate(const Scoring& scoring) {
    if (!rows.watched) return {};
    return prefixed("val_",
                    Evaluation(*scoring.targets, score_watched(), rows.watched, scoring.threshold)
                        .scores(scoring.metrics));
  }
};

Team::Team(std::span<Sequential> networks, std::span<const MemberRows> rows,
           const TrainingOptions& options, Scoring scoring, const Device& device)
    : scoring_(std::move(scoring)),
      // Other back ends have threads of their own, which they do not share well.
      side_by_side_(device.backend == BackendKind::cpu
                        ? std::min(networks.size(), device.usable_threads())
                        : 1) {
  const Device share{device.backend, device.usable_threads() / side_by_side_};
  for (std::size_t i = 0; i < networks.size(); ++i) {
    members_.push_back(std::make_unique<Member>(networks[i], rows[i],
                                                member_options(options, i, networks.size()),
                                                *scoring_.targets, share));
  }
}

Team::~Team() = default;

// Those furthest behind go first, so that five members on two cores end together.
void Team::run_round() {
  std::vector<Member*> waiting;
  for (const auto& member : members_) {
    if (!member->loop.done()) waiting.push_back(member.get());
  }
  std::ranges::sort(waiting, {}, [](const Member* member) { return member->loop.state().step; });
  const Stopwatch clock;
  const auto has_time = [&] { return size() > 1 && clock.seconds() < seconds_in_a_round; };
  parallel_for(side_by_side_, waiting.size(), [&](std::size_t index, std::size_t) {
    Member& member = *waiting[index];
    if (index > 0 && !has_time()) return;
    member.loop.run({[&] { return member.validate(scoring_); }, has_time});
  });
}

bool Team::run(const Hooks& hooks) {
  while (std::ranges::any_of(members_, [](const auto& member) { return !member->loop.done(); })) {
    run_round();
    extend_history(hooks.epoch_done);
    if (!hooks.tick()) return false;
  }
  return true;
}

void Team::extend_history(const std::function<void(const Epoch&)>& epoch_done) {
  const auto has_next = [&](const auto& member) {
    return member->loop.state().history.size() > history_.size();
  };
  const auto is_ready = [&](const auto& member) { return has_next(member) || member->loop.done(); };
  while (std::ranges::any_of(members_, has_next) && std::ranges::all_of(members_, is_ready)) {
    Epoch mean{.number = history_.size() + 1, .validation = {}};
    const auto count = static_cast<double>(size());
    for (const auto& member : members_) {
      const std::vector<Epoch>& own = member->loop.state().history;
      const Epoch& epoch = has_next(member) ? own[history_.size()] : own.back();
      mean.loss += epoch.loss / count;
      mean.validation.resize(epoch.validation.size());
      for (std::size_t i = 0; i < epoch.validation.size(); ++i) {
        mean.validation[i].first = epoch.validation[i].first;
        mean.validation[i].second += epoch.validation[i].second / count;
      }
      if (!has_next(member)) continue;
      mean.learning_rate = epoch.learning_rate;
      mean.seconds += epoch.seconds / static_cast<double>(side_by_side_);
      history_rows_ += static_cast<double>(member->rows.train.rows.size());
    }
    history_seconds_ += mean.seconds;
    history_.push_back(std::move(mean));
    if (epoch_done) epoch_done(history_.back());
  }
}

void Team::finish() {
  for (const auto& member : members_) member->loop.finish();
}

Evaluation Team::evaluate_watched(double threshold) {
  Samples all{members_.front()->rows.watched.data, {}};
  for (const auto& member : members_)
    std::ranges::copy(member->rows.watched.rows, std::back_inserter(all.rows));
  Scored pooled{Predictions::from_shape({all.rows.size(), scoring_.targets->width()})};
  double* next = pooled.predictions.data();
  for (const auto& member : members_) {
    member->loop.result().restore(member->network->state_dict());
    const Scored scored = member->score_watched();
    next = std::copy_n(scored.predictions.data(), scored.predictions.size(), next);
    pooled.loss += scored.loss * static_cast<double>(member->rows.watched.rows.size()) /
                   static_cast<double>(all.rows.size());
  }
  return {*scoring_.targets, std::move(pooled), all, threshold};
}

Standing Team::standing() const {
  Standing standing;
  const auto count = static_cast<double>(size());
  for (const auto& member : members_) {
    const Loop& own = member->loop;
    const double epochs =
        static_cast<double>(own.state().step) / static_cast<double>(own.length().steps_per_epoch);
    standing.epochs += (own.done() ? static_cast<double>(own.length().epochs) : epochs) / count;
    standing.loss += own.running_loss() / count;
    standing.steps += own.state().step;
    standing.rows += epochs * static_cast<double>(member->rows.train.rows.size());
  }
  return standing;
}

double Team::rows_per_second() const {
  return history_seconds_ > 0 ? history_rows_ / history_seconds_ : 0;
}

const Loop& Team::loop(std::size_t member) const { return members_.at(member)->loop; }

std::string Team::simd() const { return members_.front()->backend->simd(); }

std::size_t Team::threads() const { return side_by_side_ * members_.front()->backend->threads(); }

std::vector<Snapshot> Team::snapshots() const {
  std::vector<Snapshot> all;
  all.reserve(size());
  for (const auto& member : members_) all.push_back(member->loop.snapshot());
  return all;
}

void Team::restore(std::vector<Snapshot> snapshots) {
  for (std::size_t i = 0; i < size(); ++i) members_[i]->loop.restore(std::move(snapshots.at(i)));

  extend_history({});
}

}  // namespace vnet
