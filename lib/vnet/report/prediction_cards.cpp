#include <fmt/format.h>

#include "vnet/model/metrics/ranking.hpp"
#include "vnet/report/cards.hpp"
#include "vnet/report/chart.hpp"
#include "vnet/report/html.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/point_groups.hpp"

namespace vnet {
namespace {

constexpr std::size_t most_curves = 6;
constexpr std::size_t most_table_classes = 50;

Series diagonal(double low = 0, double high = 1) {
  return {"", {{low, low}, {high, high}}, Series::Style::guide};
}

auto* card_for(std::size_t classes) { return classes > 10 ? html::wide_card : html::card; }

// The classes that occur, worst first.
std::vector<std::size_t> by_difficulty(const std::vector<ClassScore>& scores) {
  std::vector<std::size_t> classes;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (scores[i].actual > 0) classes.push_back(i);
  }
  std::ranges::stable_sort(classes, {}, [&](std::size_t i) { return scores[i].f1(); });
  return classes;
}

std::vector<std::size_t> at_most(std::size_t most, std::vector<std::size_t> classes) {
  classes.resize(std::min(classes.size(), most));
  std::ranges::sort(classes);
  return classes;
}

std::vector<std::size_t> charted_classes(const Targets& targets,
                                         const std::vector<ClassScore>& scores) {
  return targets.is_binary() ? std::vector{targets.positive}
                             : at_most(most_curves, by_difficulty(scores));
}

std::string confusion_card(const Evaluation& evaluation) {
  const std::vector<std::string>& classes = evaluation.targets().classes;
  const std::vector<ClassScore>& scores = evaluation.totals().classes;
  const auto counts = evaluation.confusion_matrix();
  const bool dense = classes.size() > 4;
  const bool turned = std::ranges::any_of(
      classes, [&](const auto& label) { return display_width(label) > (dense ? 3U : 9U); });
  constexpr std::size_t name_length = 16;

  std::string markup = fmt::format(R"(<div class="scroll"><table class="matrix{}{}"><tr><th></th>)",
                                   dense ? " dense" : "", turned ? " turned" : "");
  for (const std::string& label : classes)
    markup += "<th>" + html::name(label, name_length) + "</th>";
  for (std::size_t actual = 0; actual < classes.size(); ++actual) {
    markup += "</tr>\n<tr><th>" + html::name(classes[actual], name_length) + "</th>";
    for (std::size_t guess = 0; guess < classes.size(); ++guess) {
      const std::size_t count = counts(actual, guess);
      // The root keeps rare mistakes visible beside a full diagonal.
      const double heat =
          count == 0 ? 0.04
                     : 0.06 + 0.5 * std::sqrt(static_cast<double>(count) / scores[actual].actual);
      markup += fmt::format(R"css(<td style="background:rgb(var(--{})/{:.2f})">{}</td>)css",
                            count == 0 || guess == actual ? "heat" : "miss", heat,
                            count == 0 && dense ? "" : std::to_string(count));
    }
  }
  return card_for(classes.size())("Confusion matrix", markup + "</tr></table></div>",
                                  "Rows are the actual classes and columns the predicted ones.");
}

std::string class_card(const Evaluation& evaluation, const std::vector<ClassScore>& scores) {
  std::vector<std::vector<std::string>> rows;
  for (const std::size_t i : at_most(most_table_classes, by_difficulty(scores))) {
    rows.push_back({html::name(evaluation.targets().classes[i]), figure(scores[i].precision()),
                    figure(scores[i].recall()), figure(scores[i].f1()),
                    std::to_string(scores[i].rows())});
  }
  return card_for(scores.size())(
      "By class", html::table({"class", "precision", "recall", "F1", "rows"}, rows),
      scores.size() > most_table_classes ? "The classes with the lowest F1." : "");
}

// Each point is a row's prediction and its truth.
std::vector<Point> outcomes_of(const Evaluation& evaluation, std::size_t output) {
  std::vector<Point> points;
  for (std::size_t row = 0; row < evaluation.kept_rows(); ++row)
    points.push_back({evaluation.predicted(row, output), evaluation.actual(row, output)});
  return points;
}

// Gives no points unless each tenth has a share of a total.
std::vector<Point> cumulative_gains(std::vector<Point> outcomes) {
  constexpr std::size_t tenths = 10;
  if (std::ranges::any_of(outcomes, [](const Point& point) { return point.y < 0; })) return {};
  for (Point& point : outcomes) point.x = -point.x;
  std::vector<Point> gains{{0, 0}};
  for (const PointGroup& group : groups_along_x(std::move(outcomes), tenths)) {
    const auto rows = static_cast<double>(group.rows);
    gains.push_back({gains.back().x + rows, gains.back().y + rows * group.mean.y});
  }
  const Point all = gains.back();
  if (!(all.y > 0)) return {};
  for (Point& point : gains) point = {point.x / all.x, point.y / all.y};
  return gains;
}

std::string gains_card(const Evaluation& evaluation, std::span<const std::size_t> outputs) {
  const std::vector<std::string> names = evaluation.targets().output_names();
  const std::string gained = evaluation.targets().classes.empty() ? "total" : "class";
  Chart chart{.x_label = "share of the rows, highest predictions first",
              .y_label = "share of the " + gained,
              .series = {diagonal()},
              .unit_square = true};
  for (const std::size_t i : outputs) {
    std::vector<Point> gains = cumulative_gains(outcomes_of(evaluation, i));
    if (!gains.empty())
      chart.series.push_back(
          {shortened(names[i], 20), std::move(gains), Series::Style::marked_line});
  }
  if (chart.series.size() == 1) return "";
  const Point first = chart.series.back().points[1];
  return html::card("Gains by tenths", draw(chart),
                    chart.series.size() > 2
                        ? "A random order would give the diagonal."
                        : fmt::format("The top {:.0f}% of the rows hold {:.0f}% of the {}.",
                                      100 * first.x, 100 * first.y, gained));
}

std::string ranking_cards(const Evaluation& evaluation, const std::vector<ClassScore>& scores) {
  const Targets& targets = evaluation.targets();
  Chart roc{.x_label = "false positive rate",
            .y_label = "true positive rate",
            .series = {diagonal()},
            .unit_square = true};
  Chart trade_off{.x_label = "recall", .y_label = "precision", .unit_square = true};
  for (const std::size_t i : charted_classes(targets, scores)) {
    const std::vector<RankedRow> rows = evaluation.ranked_rows(i, Weighing::equal);
    const Ranking ranking = rank(rows);
    const RankScores areas = rank_scores(rows);
    const std::string label = shortened(targets.classes[i], 20);
    Series curve{fmt::format("{} (AUC {})", label, figure(areas.auc)), {{0, 0}}};
    Series precision{fmt::format("{} (AP {})", label, figure(areas.average_precision)),
                     {{0, ranking.front().precision()}}};
    for (const Cut& cut : ranking) {
      const double recall = cut.positives / ranking.back().positives;
      curve.points.push_back({cut.negatives / ranking.back().negatives, recall});
      precision.points.push_back({recall, cut.precision()});
    }
    roc.series.push_back(std::move(curve));
    trade_off.series.push_back(std::move(precision));
  }
  const std::string_view caption =
      targets.is_binary() ? ""
      : by_difficulty(scores).size() > most_curves
          ? "The six classes with the lowest F1, each against all others."
          : "Each class against all others.";
  return html::card("ROC", draw(roc), caption) +
         html::card("Precision against recall", draw(trade_off), caption);
}

std::string calibration_card(const Evaluation& evaluation) {
  struct Bin {
    double claimed = 0, happened = 0, count = 0;
  };
  std::array<Bin, 10> bins{};
  const Targets& targets = evaluation.targets();
  for (std::size_t i = 0; i < evaluation.targets().width(); ++i) {
    if (targets.is_binary() && i != targets.positive) continue;
    for (std::size_t row = 0; row < evaluation.kept_rows(); ++row) {
      const double p = evaluation.predicted(row, i);
      if (std::isnan(p) || std::isnan(evaluation.actual(row, i))) continue;
      Bin& bin = bins.at(static_cast<std::size_t>(std::clamp(p, 0.0, 0.99) * bins.size()));
      bin = {bin.claimed + p, bin.happened + evaluation.actual(row, i), bin.count + 1};
    }
  }
  Series observed{"", {}, Series::Style::marked_line};
  for (const Bin& bin : bins) {
    if (bin.count >= fewest_rows_in_a_mark)
      observed.points.push_back({bin.claimed / bin.count, bin.happened / bin.count});
  }
  return html::card("Calibration",
                    draw({.x_label = "predicted probability",
                          .y_label = "observed share",
                          .series = {diagonal(), observed},
                          .unit_square = true}),
                    "Ten bins. Probabilities that mean what they say lie on the diagonal.");
}

std::string regression_cards(const Evaluation& evaluation, std::size_t output) {
  constexpr std::size_t most_groups = 20;
  std::vector<Point> points = outcomes_of(evaluation, output);
  const std::vector<PointGroup> actual = groups_along_x(points, most_groups);
  if (actual.empty()) return "";
  for (Point& point : points) point.y -= point.x;
  const std::vector<PointGroup> residuals = groups_along_x(std::move(points), most_groups);
  const double least = actual.front().mean.x;
  const double most = actual.back().mean.x;
  const Series zero{"", {{least, 0}, {most, 0}}, Series::Style::guide};
  const std::string target = html::name(evaluation.targets().columns[output].name);
  constexpr std::string_view caption =
      "Each dot is the mean of rows with like predictions, and the band holds 80% of them.";
  return html::card("Predicted against actual: " + target,
                    draw({"predicted",
                          "actual",
                          {diagonal(least, most), band_around(actual), line_of_means(actual)}}),
                    caption) +
         html::card("Residuals: " + target,
                    draw({"predicted",
                          "actual − predicted",
                          {zero, band_around(residuals), line_of_means(residuals)}}),
                    caption);
}

}  // namespace

std::string prediction_cards(const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  if (targets.reconstructs) return "";
  if (targets.form == TargetForm::values) {
    std::string cards;
    std::vector<std::size_t> shown(std::min(targets.point_width(), most_curves));
    std::iota(shown.begin(), shown.end(), 0);
    for (const std::size_t i : shown) cards += regression_cards(evaluation, i);
    return html::section("Predictions", cards + gains_card(evaluation, shown));
  }
  const std::vector<ClassScore>& scores = evaluation.totals().classes;
  const bool has_matrix =
      targets.picks_one_class() && evaluation.targets().width() <= most_table_classes;
  return html::section("Decisions", (has_matrix ? confusion_card(evaluation) : "") +
                                        class_card(evaluation, scores) +
                                        gains_card(evaluation, charted_classes(targets, scores))) +
         html::section("Probabilities",
                       ranking_cards(evaluation, scores) + calibration_card(evaluation));
}

}  // namespace vnet
