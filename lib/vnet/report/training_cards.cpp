#include <fmt/format.h>

#include <algorithm>

#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/chart.hpp"
#include "vnet/report/html.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {
namespace {

// `value_at` is given each epoch's index.
Series curve_over(std::size_t epochs, const std::string& name, const auto& value_at) {
  constexpr std::size_t most_marks = 15;
  Series line{name, {}, epochs <= most_marks ? Series::Style::marked_line : Series::Style::line};
  for (std::size_t i = 0; i < epochs; ++i)
    line.points.push_back({static_cast<double>(i + 1), value_at(i)});
  return line;
}

double validation_score(const Epoch& epoch, std::string_view name) {
  return find_score(epoch.validation, name).value_or(std::nan(""));
}

// Members differ in their losses and their lengths, and many train on well past the epoch that they
// keep. So the curve is of one metric, and each member stays at its kept epoch once it is there.
std::string fold_error_card(const Blend& blend, const Targets& targets) {
  std::string name = "val_" + metric_names(error_metric(targets));
  std::size_t epochs = 0;
  for (const SharedFitted& member : blend.members) {
    if (member->state.stopping.epoch == 0) return "";
    epochs = std::max(epochs, member->state.stopping.epoch);
    if (!find_score(member->state.history.front().validation, name)) name = "val_loss";
  }
  const Series curve = curve_over(epochs, "", [&](std::size_t i) {
    double sum = 0;
    for (const SharedFitted& member : blend.members) {
      const LoopState& state = member->state;
      sum += validation_score(state.history.at(std::min(i, state.stopping.epoch - 1)), name);
    }
    return sum / static_cast<double>(blend.members.size());
  });
  return html::card(
      "Error on the folds",
      draw({.x_label = "epoch",
            .y_label = ScoreName(name).base,
            .series = {curve},
            .whole_x = true}),
      "The mean over the networks, each on its own fold, up to the epoch whose weights it keeps.");
}

std::string kept_epochs_card(const Blend& blend, const Members& networks) {
  constexpr double near_the_end = 0.9;
  std::map<std::pair<std::string, std::size_t>, std::vector<std::size_t>> kept_by_kind;
  const std::vector<MemberSettings> settings = members_of(blend.spec);
  std::size_t late = 0;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const TrainingOptions& training = settings[i].training;
    const std::size_t kept = blend.members[i]->state.stopping.epoch;
    kept_by_kind[{widths_text(networks[i]), training.epochs}].push_back(kept);
    const bool fold_chooses =
        training.early_stopping.value_or(EarlyStopping()).metric != "train_loss";
    if (fold_chooses &&
        static_cast<double>(kept) > near_the_end * static_cast<double>(training.epochs))
      ++late;
  }
  Grid rows{{"widths", "networks", "epoch kept", "of"}};
  for (const auto& [kind, kept] : kept_by_kind) {
    const auto [first, last] = std::ranges::minmax(kept);
    rows.push_back({kind.first, std::to_string(kept.size()),
                    first == last ? std::to_string(first) : fmt::format("{} to {}", first, last),
                    std::to_string(kind.second)});
  }
  return html::card("Epochs", text_table(std::move(rows)),
                    2 * late > settings.size()
                        ? "Most networks keep one of their last epochs, so more epochs may help."
                        : "More epochs are unlikely to help. More rows or better columns may.");
}

}  // namespace

std::string ensemble_cards(const Blend& blend, const Members& networks, const Targets& targets) {
  const std::string errors = fold_error_card(blend, targets);
  return errors.empty() ? "" : errors + kept_epochs_card(blend, networks);
}

std::string history_cards(std::span<const Epoch> history, std::optional<std::size_t> best_epoch) {
  if (history.empty()) return "";
  const auto of_epochs = [&](const std::string& label, double Epoch::* value) {
    return curve_over(history.size(), label, [&](std::size_t i) { return history[i].*value; });
  };
  const auto validation = [&](const std::string& label, const std::string& name) {
    return curve_over(history.size(), label,
                      [&](std::size_t i) { return validation_score(history[i], name); });
  };
  const auto chart = [&](const std::string& y_label, std::vector<Series> lines) {
    Chart all{.x_label = "epoch", .y_label = y_label, .series = std::move(lines), .whole_x = true};
    if (best_epoch) all.marked_x = {static_cast<double>(*best_epoch)};
    return draw(all);
  };

  std::vector<Series> losses{of_epochs("training", &Epoch::loss)};
  std::vector<Series> metrics;
  // Those that a model has are on one scale: shares, or else errors in the target's units.
  using enum Metric;
  constexpr std::array drawn{accuracy, precision, recall, auc, rmse, mae, pinball};
  for (const auto& [name, value] : history.back().validation) {
    const std::optional<Metric> metric = metric_names.find(ScoreName(name).base);
    if (name == "val_loss") losses.push_back(validation("validation", name));
    if (metric && std::ranges::count(drawn, *metric) > 0)
      metrics.push_back(validation(metric_names(*metric), name));
  }
  return html::card(
             "Loss", chart("loss", losses),
             best_epoch
                 ? fmt::format("The saved weights are from epoch {}, the dashed line.", *best_epoch)
                 : "") +
         (metrics.empty() ? "" : html::card("Validation metrics", chart("value", metrics))) +
         html::card("Learning rate", chart("rate", {of_epochs("", &Epoch::learning_rate)}));
}

}  // namespace vnet
