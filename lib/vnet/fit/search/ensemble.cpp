#include "vnet/fit/search/ensemble.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/features/input_layout.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// Long enough to forget the cost of starting threads, short enough to answer a signal at once.
constexpr double seconds_in_a_round = 0.05;
// Processes also send each other their histories.
constexpr double seconds_between_exchanges = 0.25;
// Of more targets than this, an epoch keeps only the means of their scores.
constexpr std::size_t most_logged_targets = 16;

// What training a network takes beyond its first weights. A GPU keeps most of it in its own memory.
double bytes_to_train(Sequential& network, const TrainingOptions& options, const MemberRows& rows,
                      BackendKind backend) {
  // Putting a model together and saving it makes so many copies of its weights.
  constexpr std::size_t copies_to_finish = 4;
  constexpr std::size_t scored_at_once = 256;
  constexpr std::size_t overhead = 128 << 10;  // Buffers are padded, and each has its own pages.
  const std::size_t weights = parameter_count(network);
  if (backend == BackendKind::cuda)
    return static_cast<double>(copies_to_finish * weights * sizeof(float));

  // The back end has the weights and their moments, and the result is a further copy.
  std::size_t copies = 2 + moment_count(options.optimizer);
  copies += (options.average > 0 ? 1 : 0) + (options.early_stopping ? 1 : 0);
  // Muon keeps the gradients, and two matrices in which it works on them.
  copies += options.optimizer.type == OptimizerKind::muon ? 3 : options.optimizer.clip_norm ? 1 : 0;
  std::size_t widths = network.inputs() + network.outputs();
  for (std::size_t i = 0; i < network.size(); ++i)
    widths += network[i].parameters().empty() ? 0 : network[i].outputs();
  const std::size_t values = widths * (2 * std::min(options.batch_size, rows.train.size()) +
                                       std::min(rows.validation.size(), scored_at_once));
  return static_cast<double>((std::max(copies, copies_to_finish) * weights + values + overhead) *
                             sizeof(float));
}

// A swapped exposure or time would make its row's target wrong, and teach nothing.
Feed feed_with_cells(const Rows& rows, const Preprocessing& preprocessing) {
  Feed feed = rows.feed();
  const InputLayout layout(preprocessing);
  for (std::size_t i = 0; i < preprocessing.features.size(); ++i) {
    const Feature& feature = preprocessing.features[i];
    if (!feature.is_exposure() && !feature.is_series_time)
      feed.cells.push_back({layout.start_of(i), layout.start_of(i + 1) - layout.start_of(i)});
  }
  for (const PlacedBlock& placed : layout.joint_blocks())
    feed.cells.push_back({placed.first, placed.width});
  return feed;
}

}  // namespace

struct Ensemble::Member {
  double weight_count;  // which stands for the cost of an epoch
  MemberRows rows;
  std::unique_ptr<Backend> backend;
  Loop loop;
  Scorer scorer;

  const Prepared& prepared;
  std::vector<Metric> metrics;
  std::string stopping_metric;

  Member(Sequential& network, MemberRows own_rows, const TrainingOptions& options,
         const Prepared& data, const Spec& spec, const Device& device)
      : weight_count(static_cast<double>(parameter_count(network) + 1)),
        rows(std::move(own_rows)),
        backend(make_backend(device)),
        loop(network, *backend, options, feed_with_cells(rows.train, data.preprocessing)),
        scorer({&network, 1}, loop.result(), options.loss, data.targets(), {},
               OutputFrames(data.preprocessing)),
        prepared(data),
        metrics(spec.metrics),
        stopping_metric(options.early_stopping.value_or(EarlyStopping()).metric) {
    // For a regression it would cost every epoch two sorts of the rows.
    if (ScoreName(stopping_metric).metric() != Metric::gini) std::erase(metrics, Metric::gini);
  }

  [[nodiscard]] Validation validate() {
    if (!rows.validation) return {};
    Evaluation evaluation(prepared.targets(), prepared.threshold, {.naive = &prepared.rows.naive});
    scorer.score(rows.validation, evaluation);
    Scores scores = prefixed("val_", scores_of(evaluation, metrics));
    if (prepared.targets().point_width() > most_logged_targets) {
      std::erase_if(scores, [&](const auto& score) {
        return score.first.find('.') != std::string::npos && score.first != stopping_metric;
      });
    }
    return {scores, find_score(scores, "val_loss"), score_called(scores, stopping_metric),
            higher_is_better(stopping_metric)};
  }
};

Ensemble::Ensemble(const Prepared& prepared, const Spec& spec, const Device& device, Share share)
    : networks_(prepared.networks_for(spec)),
      held_out_prefix_(spec.ensemble > 1 ? fold_prefix(spec) : "val_"),
      share_(networks_.size() > 1 ? share : Share{}),
      // OpenBLAS has threads of its own, which it does not share well.
      side_by_side_(device.backend == BackendKind::blas
                        ? 1
                        : std::clamp<std::size_t>(share_.owned_below(networks_.size()), 1,
                                                  device.usable_threads())) {
  const Device own_device{device.backend, device.usable_threads() / side_by_side_};
  const std::vector<MemberRows> rows = prepared.rows.of_members(spec);
  std::vector<MemberSettings> settings = members_of(spec);
  // Scores need the rows' predictions, of which an evaluation keeps a sample if they are many.
  double bytes = std::min(static_cast<double>(prepared.rows.train.size() *
                                              prepared.targets().width() * 2 * sizeof(double)),
                          memory_limit() / 12);
  for (std::size_t i = 0; i < settings.size(); ++i) {
    TrainingOptions& options = settings[i].training;
    if (rows.size() > 1 && !options.early_stopping)
      options.early_stopping = {.patience = options.epochs};
    bytes += bytes_to_train(networks_[i], options, rows[i], device.backend);
  }
  constexpr double margin = 1.25;  // Measured peaks were up to a fifth above this count.
  require_memory(margin * bytes, "training " + counted(settings.size(), "network"));
  for (const MemberSettings& member : settings)
    members_.push_back(std::make_unique<Member>(networks_[size()], rows[size()], member.training,
                                                prepared, spec, own_device));
}

Ensemble::~Ensemble() = default;

// Those furthest behind go first, so that five members on two cores end together.
void Ensemble::run_round() {
  std::vector<Member*> waiting;
  for (std::size_t i = 0; i < size(); ++i) {
    if (share_.owns(i) && !members_[i]->loop.done()) waiting.push_back(members_[i].get());
  }
  std::ranges::sort(waiting, {}, [](const Member* member) { return member->loop.state().step; });
  const Stopwatch clock;
  const auto has_time = [&] {
    return size() > 1 &&
           clock.seconds() < (share_.count > 1 ? seconds_between_exchanges : seconds_in_a_round);
  };
  parallel_for(side_by_side_, waiting.size(), [&](std::size_t index, std::size_t) {
    Member& member = *waiting[index];
    if (index > 0 && !has_time()) return;
    member.loop.run({[&] { return member.validate(); }, has_time});
  });
}

bool Ensemble::run(const Hooks& hooks) {
  while (std::ranges::any_of(members_, [](const auto& member) { return !member->loop.done(); })) {
    run_round();
    if (hooks.exchange) hooks.exchange();
    extend_history(hooks.epoch_done);
    if (!hooks.tick()) return false;
  }
  return true;
}

void Ensemble::extend_history(const std::function<void(const Epoch&)>& epoch_done) {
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
      if (member == members_.front()) {
        for (const auto& [name, value] : epoch.validation) mean.validation.emplace_back(name, 0);
      }
      for (auto& [name, sum] : mean.validation)
        sum += find_score(epoch.validation, name).value_or(std::nan("")) / count;
      if (!has_next(member)) continue;
      mean.learning_rate = epoch.learning_rate;
      mean.seconds +=
          epoch.seconds / static_cast<double>(std::min(size(), side_by_side_ * share_.count));
      history_rows_ += static_cast<double>(member->rows.train.size());
    }
    history_seconds_ += mean.seconds;
    history_.push_back(std::move(mean));
    if (epoch_done) epoch_done(history_.back());
  }
}

void Ensemble::finish() {
  for (const auto& member : members_) member->loop.finish();
}

std::size_t Ensemble::epochs() const {
  std::size_t most = 0;
  for (const auto& member : members_) most = std::max(most, member->loop.length().epochs);
  return most;
}

TrainingProgress Ensemble::progress() const {
  TrainingProgress progress;
  double work = 0;
  double work_left = 0;
  const auto count = static_cast<double>(size());
  for (const auto& member : members_) {
    const Loop& own = member->loop;
    const double epochs =
        static_cast<double>(own.state().step) / static_cast<double>(own.length().steps_per_epoch);
    work += member->weight_count * (own.done() ? epochs : static_cast<double>(own.length().epochs));
    if (!own.done())
      work_left += member->weight_count * (static_cast<double>(own.length().epochs) - epochs);
    progress.loss += own.running_loss() / count;
    progress.steps += own.state().step;
    progress.rows += epochs * static_cast<double>(member->rows.train.size());
  }
  progress.share = work > 0 ? 1 - work_left / work : 1;
  return progress;
}

double Ensemble::rows_per_second() const {
  return history_seconds_ > 0 ? history_rows_ / history_seconds_ : 0;
}

const Loop& Ensemble::loop(std::size_t member) const { return members_.at(member)->loop; }

Array Ensemble::out_of_fold_outputs(std::size_t member) {
  const Chunk& fold = members_[member]->rows.validation->sample();
  return members_[member]->scorer.outputs(*fold.data, fold.rows);
}

const Backend& Ensemble::backend() const { return *members_.front()->backend; }

std::size_t Ensemble::threads() const { return side_by_side_ * backend().threads(); }

double Ensemble::snapshot_bytes() const {
  constexpr double most_copies =
      5;  // These are the weights, two moments, the average and the best.
  double weights = 0;
  for (const auto& member : members_) weights += member->weight_count;
  return most_copies * weights * sizeof(float);
}

Snapshot Ensemble::snapshot(std::size_t member, Parts parts) const {
  return parts == Parts::state ? Snapshot{loop(member).state()} : loop(member).snapshot();
}

void Ensemble::adopt(std::size_t member, Snapshot snapshot) {
  members_.at(member)->loop.restore(std::move(snapshot));
}

void Ensemble::restore(std::vector<Snapshot> snapshots) {
  for (std::size_t i = 0; i < size(); ++i) adopt(i, std::move(snapshots.at(i)));

  extend_history({});
}

}  // namespace vnet
