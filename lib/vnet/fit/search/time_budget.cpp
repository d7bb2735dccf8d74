#include "vnet/fit/search/time_budget.hpp"

#include "vnet/fit/search/candidates.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {

namespace {

// Calibrating and scoring a model take about as long as so many epochs.
constexpr double epochs_to_finish = 1.5;

// Tells from a run's first moments how long all of it will take.
class Forecast {
 public:
  /// Nothing while it is too early to say.
  [[nodiscard]] std::optional<double> seconds_to_go(const Ensemble& ensemble) const {
    constexpr double warm_up_seconds = 0.1;
    const double share = ensemble.progress().share;
    if (clock_.seconds() < warm_up_seconds || share <= 0) return std::nullopt;
    return clock_.seconds() / share *
           (1 - share + epochs_to_finish / static_cast<double>(ensemble.epochs()));
  }

  /// The share of the epochs with which a new run would end in time, if this one will not.
  [[nodiscard]] std::optional<double> needed_cut(const Ensemble& ensemble,
                                                 double seconds_left) const {
    constexpr double margin = 0.85;
    const double share = ensemble.progress().share;
    // A run that is half done ends sooner than a shorter one would be worth having.
    if (ensemble.epochs() <= 1 || share > 0.5 ||
        seconds_to_go(ensemble).value_or(-HUGE_VAL) <= seconds_left)
      return std::nullopt;
    return std::max(margin * seconds_left * share / clock_.seconds() -
                        epochs_to_finish / static_cast<double>(ensemble.epochs()),
                    0.0);
  }

 private:
  Stopwatch clock_;
};

void note_cut(const Spec& spec, Notes& notes) {
  const std::size_t epochs = training_of(spec, 0).epochs;
  notes.notice(epochs > 1
                   ? fmt::format("the time budget leaves room for only {} epochs", epochs)
                   : "the time budget leaves room for one epoch at most, so the run may end late");
}

class BudgetedSearch {
 public:
  BudgetedSearch(Plan& plan, const Device& device, const Deadline& deadline,
                 const BudgetHooks& hooks, Notes& notes)
      : plan_(plan), device_(device), deadline_(deadline), hooks_(hooks), notes_(notes) {}

  std::optional<Trained> run() {
    constexpr std::size_t most_candidates = 96;
    const std::size_t count = plan_.settings.size();
    std::size_t refused_in_a_row = 0;
    bool has_news = false;
    // Once all settings were tried, they come again with other seeds.
    for (std::size_t i = 0;
         i < most_candidates && refused_in_a_row < count && (!best_ || seconds_to_train() > 0);
         ++i) {
      const bool was_added = try_setting(plan_.settings[i % count], i);
      if (!hooks_.tick()) return std::nullopt;
      refused_in_a_row = was_added ? 0 : refused_in_a_row + 1;
      has_news = has_news || was_added;
      // Blending takes at most a tenth of the time.
      if (has_news && since_blending_.seconds() > 10 * blending_seconds_) {
        blend();
        has_news = false;
      }
    }
    if (has_news && deadline_.left() > blending_seconds_) blend();
    plan_.set_members(best_spec_.members);
    plan_.spec = best_spec_;
    for (const std::string& finding : best_notes_.findings()) notes_.finding(finding);
    for (const std::string& warning : best_notes_.warnings()) notes_.warn(warning);
    return std::move(best_);
  }

 private:
  [[nodiscard]] double seconds_to_train() const { return deadline_.left() - 2 * blending_seconds_; }

  // Returns whether there was time for it. The first is cut short if need be.
  bool try_setting(const MemberSpec& setting, std::size_t number) {
    std::vector<MemberSpec> members(fold_count(plan_.spec), setting);
    for (std::size_t fold = 0; fold < members.size(); ++fold) {
      members[fold].fold = fold;
      members[fold].seed = number;
    }
    plan_.set_members(std::move(members));
    while (true) {
      Ensemble ensemble = ensemble_for(plan_, device_);
      const Forecast forecast;
      std::optional<double> cut;
      const auto has_time = [&] {
        if (best_)
          return seconds_to_train() > 0 &&
                 forecast.seconds_to_go(ensemble).value_or(0) < seconds_to_train();
        cut = forecast.needed_cut(ensemble, deadline_.left());
        return !cut;
      };
      if (ensemble.run({[&] { return hooks_.tick() && has_time(); }})) {
        ensemble.finish();
        candidates_.add(plan_, ensemble, device_);
        return true;
      }
      if (!cut) return false;
      plan_.spec = with_fewer_epochs(plan_.spec, *cut);
      note_cut(plan_.spec, notes_);
    }
  }

  void blend() {
    constexpr std::size_t picks = 8;
    const Stopwatch clock;
    candidates_.choose(plan_, picks);
    Checkpoints none({});
    Notes own;
    Trained trained = train(plan_, device_, none, {}, own).value();  // its members are finished
    const std::string name = "fold_" + metric_names(plan_.objective().error_metric());
    const double error = find_score(trained.scores, name)
                             .value_or(find_score(trained.scores, "fold_loss").value_or(0));
    if (!best_ || error <= lowest_error_) {
      hooks_.improved(trained);
      best_ = std::move(trained);
      best_spec_ = plan_.spec;
      best_notes_ = own;
      lowest_error_ = error;
    }
    blending_seconds_ = clock.seconds();
    since_blending_ = {};
  }

  Plan& plan_;
  const Device& device_;
  const Deadline& deadline_;
  const BudgetHooks& hooks_;
  Notes& notes_;
  Candidates candidates_;
  std::optional<Trained> best_;
  Spec best_spec_;
  Notes best_notes_;
  double lowest_error_ = 0;
  double blending_seconds_ = 0;
  Stopwatch since_blending_;
};

}  // namespace

std::optional<Trained> train_in_time(Plan& plan, const Device& device, const Deadline& deadline,
                                     const Callbacks& callbacks, Notes& notes) {
  while (true) {
    const Forecast forecast;
    std::optional<double> cut;
    Callbacks watched = callbacks;
    watched.tick = [&](const Ensemble& ensemble) {
      if (callbacks.tick && !callbacks.tick(ensemble)) return false;
      cut = forecast.needed_cut(ensemble, deadline.left());
      return !cut;
    };
    Checkpoints none({});
    std::optional<Trained> trained = train(plan, device, none, watched, notes);
    if (!cut) return trained;
    plan.spec = with_fewer_epochs(plan.spec, *cut);
    note_cut(plan.spec, notes);
  }
}

std::optional<Trained> train_best_in_time(Plan& plan, const Device& device,
                                          const Deadline& deadline, const BudgetHooks& hooks,
                                          Notes& notes) {
  if (deadline.left() < deadline.seconds / 4) {
    notes.notice(
        fmt::format("reading the data took {:.1f} of the {:g} seconds, so the run will end late",
                    deadline.clock.seconds(), deadline.seconds));
  }
  if (plan.is_on_trial) return BudgetedSearch(plan, device, deadline, hooks, notes).run();
  notes.notice(
      "the time budget only limits this run, since the config or the data leaves no settings to "
      "try; vnet tune searches around any config");
  std::optional<Trained> trained = train_in_time(
      plan, device, deadline, {.tick = [&](const Ensemble&) { return hooks.tick(); }}, notes);
  if (trained) hooks.improved(*trained);
  return trained;
}

}  // namespace vnet
