#include "vnet/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "vnet/data/targets/truth.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/html.hpp"
#include "vnet/report/layer_rows.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/use/evaluate/coverage.hpp"

namespace vnet {
namespace {

std::string header(const ReportContent& content, const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  const std::string target =
      (targets.reconstructs ? "the inputs" : html::name(targets.columns.front().name)) +
      (targets.columns.size() > 1 ? fmt::format(" and {} more", targets.columns.size() - 1) : "");
  std::string task = task_names(evaluation.targets().task());
  task.front() = static_cast<char>(std::toupper(task.front()));
  std::string about = fmt::format("{} of <b>{}</b>, {} on {} {}.", task, target,
                                  content.scores.empty() ? "trained" : "scored",
                                  with_commas(evaluation.rows()), escape_markup(content.rows_name));
  if (evaluation.targets().positive_class()) {
    about += fmt::format(" The positive class is <b>{}</b>, from a probability of {:.4g}.",
                         html::name(targets.classes[targets.positive]), content.threshold);
  }
  Scores tiles;
  for (const Metric metric :
       content.scores.empty() ? std::vector<Metric>() : leading_metrics(targets)) {
    // An estimate is the more honest where a threshold was fitted on the rows.
    const auto estimate =
        std::ranges::find(content.estimates, metric_names(metric),
                          [](const Estimate& one) { return ScoreName(one.name).base; });
    tiles.emplace_back(metric_names(metric), estimate != content.estimates.end()
                                                 ? estimate->value
                                                 : score_of(evaluation, metric));
  }
  return page_header(content.model_name, content.verdicts, about, tiles);
}

std::string result_cards(const ReportContent& content) {
  std::string findings = gates_card(content.verdicts) + notes_cards(content.notes);
  if (content.scores.empty()) return findings;
  return findings +
         (content.comparison
              ? html::card("Baseline",
                           "<p>" + escape_markup(comparison_text(*content.comparison)) + "</p>")
              : "") +
         html::wide_card("Scores", text_table(score_grid(content.scores, content.estimates)),
                         content.estimates.empty() ? ""
                                                   : "The naive score is that of one prediction "
                                                     "for all rows, such as the training mean.");
}

std::string segment_cards(std::span<const Segment> segments) {
  std::string cards;
  for (const Grid& grid : segment_grids(segments))
    cards += html::wide_card("By " + html::name(grid.front().front()), text_table(grid));
  return cards;
}

std::string importance_card(const Importances& importances) {
  constexpr std::size_t most_shown = 20;
  const Scores& all = importances.by_column;
  // Four digits of the largest, and as many decimals for all.
  const int decimals =
      all.empty() || all.front().second <= 0
          ? 4
          : std::clamp(3 - static_cast<int>(std::floor(std::log10(all.front().second))), 0, 12);
  Grid rows;
  for (const auto& [name, harm] : std::span(all).first(std::min(all.size(), most_shown))) {
    const double width = harm > 0 ? 100 * harm / all.front().second : 0;
    rows.push_back(
        {html::name(name), fmt::format("{:.{}f}", harm, decimals),
         fmt::format(R"(<span class="bar"><i style="width:{:.1f}%"></i></span>)", width)});
  }
  const std::string metric = metric_names(importances.metric);
  return html::wide_card(
      "Permutation importance", html::table({"column", "rise", ""}, rows),
      fmt::format("How much {} rises on {} when one column is shuffled between them.{}", metric,
                  counted(importances.rows, "row"),
                  all.size() > most_shown
                      ? fmt::format(" The first {} of {} columns.", most_shown, all.size())
                      : ""));
}

std::string interval_card(const ReportContent& content, Runner& runner, const Rows& samples) {
  const auto& intervals = runner.model().intervals;
  if (!content.tests_intervals) return "";
  if (!content.interval && (!intervals || intervals->calibration_rows() < 9)) return "";
  const Coverage coverage = measure_coverage(runner, samples, content.interval.value_or(0.9));
  const Estimates& all = coverage.estimates;
  Grid rows{{"all", figure(all.front().value), figure(all[all.size() / 2].value)}};
  for (const Coverage::Part& part : coverage.fifths)
    rows.push_back({figure(part.predictions.low) + " to " + figure(part.predictions.high),
                    figure(part.coverage), figure(part.width)});
  return html::card(fmt::format("Intervals at {:g}%", 100 * coverage.level),
                    html::table({"predictions", "coverage", "mean width"}, rows),
                    "The share of the rows that lie within their interval, in all and for each "
                    "fifth of the predictions. Only rows that played no part in training test it.");
}

std::string health_card(const Health& health) {
  if (health.empty()) return "";
  return html::wide_card(
      "Health of the layers", text_table(health_grid(health)),
      "Measured on training rows as training ended. Dead and saturated are shares of a layer's "
      "units, which pass hardly any gradient. The update ratio is the size of one step of the "
      "optimizer, over that of the weights.");
}

std::string model_cards(const ReportContent& content, Members& members, const Health& health) {
  Grid rows;
  for (const LayerRow& layer : layer_rows(members.front())) {
    rows.push_back(
        {layer.index + "&ensp;" + html::name(layer.type) + (layer.frozen ? " (frozen)" : ""),
         std::to_string(layer.inputs), std::to_string(layer.outputs),
         layer.parameters > 0 ? std::to_string(layer.parameters) : ""});
  }
  std::string config;
  std::istringstream lines(content.config);
  for (std::string line; getline(lines, line);) config += escape_markup(line) + '\n';
  return html::wide_card(
             "Network", html::table({"layer", "inputs", "outputs", "parameters"}, rows),
             counted(parameter_count(members), "parameter") + " in all" +
                 (members.size() > 1
                      ? fmt::format(", in {} {}.", members.size(),
                                    are_alike(members) ? "such networks"
                                                       : "networks that differ; this is the first")
                      : ".")) +
         health_card(health) + html::wide_card("Resolved config", "<pre>" + config + "</pre>");
}

}  // namespace

std::string html_report(const ReportContent& content, Runner& runner, const Rows& samples) {
  std::optional<Evaluation> own;
  const Evaluation& evaluation =
      content.predicted ? *content.predicted
                        : own.emplace(runner.evaluate(samples, content.threshold,
                                                      {.naive = runner.model().reference().naive}));
  const std::optional<std::size_t> best_epoch =
      content.best_epochs.empty() ? std::nullopt : std::optional(content.best_epochs.front());
  const std::vector<std::string> parts{
      header(content, evaluation),
      html::section("Result", result_cards(content)),
      html::section("Training",
                    content.ensemble != nullptr
                        ? ensemble_cards(*content.ensemble, runner.members(), evaluation.targets())
                        : history_cards(content.history, best_epoch)),
      content.scores.empty() ? "" : prediction_cards(evaluation),
      html::section("Intervals", interval_card(content, runner, samples)),
      html::section("Segments", segment_cards(content.segments)),
      html::section("Columns", image_cards(runner, samples, content.importances) +
                                   effect_cards(runner, samples, content.importances) +
                                   importance_card(content.importances)),
      html::section("Model", model_cards(content, runner.members(), runner.model().health))};
  return html::page("vnet report: " + content.model_name, join(parts, ""));
}

}  // namespace vnet
