#include "vnet/commands/breakdown.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/machine.hpp"
#include "vnet/report/markup.hpp"
#include "vnet/report/score_grid.hpp"

namespace vnet::commands {
namespace {

constexpr std::array residual_shares{0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0};
constexpr std::array residual_names{"min", "5%", "25%", "50%", "75%", "95%", "max"};
// Wider matrices fit no terminal, and far wider ones no memory.
constexpr std::size_t most_printed_classes = 30;
constexpr std::size_t most_json_classes = 2'000;

std::string classes_text(const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  const auto label = [&](std::size_t i, std::size_t length) {
    return shortened(targets.classes[i], length);
  };
  Grid by_class{{"class", "precision", "recall", "f1", "rows"}};
  for (const ClassScore& score : evaluation.totals().classes) {
    by_class.push_back({label(by_class.size() - 1, 32), figure(score.precision()),
                        figure(score.recall()), figure(score.f1()), std::to_string(score.rows())});
  }
  if (evaluation.targets().strata() == 1 || evaluation.targets().width() > most_printed_classes)
    return aligned(by_class);

  const auto counts = evaluation.confusion_matrix();
  Grid matrix{{"actual \\ predicted"}};
  for (std::size_t actual = 0; actual < evaluation.targets().width(); ++actual) {
    matrix.front().push_back(label(actual, 12));
    matrix.push_back({label(actual, 32)});
    for (std::size_t guess = 0; guess < evaluation.targets().width(); ++guess)
      matrix.back().push_back(std::to_string(counts(actual, guess)));
  }
  return aligned(by_class) + '\n' + aligned(matrix);
}

// An autoencoder's errors are shown as they are, since they set the bound for an anomaly.
std::vector<double> residual_quantiles(const Evaluation& evaluation, std::size_t target) {
  std::vector<double> values = evaluation.residual_quantiles(target, residual_shares);
  if (!evaluation.targets().reconstructs) return values;
  std::ranges::reverse(values);
  std::ranges::transform(values, values.begin(), std::negate{});
  return values;
}

std::string residuals_text(const Evaluation& evaluation) {
  Grid rows{{evaluation.targets().reconstructs ? "" : "actual - predicted"}};
  rows.front().insert(rows.front().end(), residual_names.begin(), residual_names.end());
  for (std::size_t i = 0; i < evaluation.targets().point_width(); ++i) {
    rows.push_back({shortened(evaluation.targets().columns[i].name, 32)});
    for (const double value : residual_quantiles(evaluation, i))
      rows.back().push_back(figure(value));
  }
  return aligned(rows);
}

}  // namespace

std::string breakdown_text(const Evaluation& evaluation) {
  return evaluation.totals().classes.empty() ? residuals_text(evaluation)
                                             : classes_text(evaluation);
}

void add_breakdown(Json& json, const Evaluation& evaluation) {
  const Targets& targets = evaluation.targets();
  json["classes"] = targets.classes;
  json["confusion_matrix"] = Json::array();
  if (evaluation.totals().classes.empty()) {
    for (std::size_t i = 0; i < evaluation.targets().point_width(); ++i) {
      const std::vector<double> values = residual_quantiles(evaluation, i);
      Json quantiles;
      for (std::size_t q = 0; q < values.size(); ++q) quantiles[residual_names.at(q)] = values[q];
      append_key(json["residuals"], targets.columns[i].name, std::move(quantiles));
    }
    return;
  }
  for (const ClassScore& score : evaluation.totals().classes) {
    Json& list = json["per_class"];
    list.push_back({{"class", targets.classes[list.size()]},
                    {"precision", score.precision()},
                    {"recall", score.recall()},
                    {"f1", score.f1()},
                    {"rows", score.rows()}});
  }
  if (evaluation.targets().strata() == 1 || evaluation.targets().width() > most_json_classes)
    return;
  constexpr std::size_t bytes_for_a_cell = 40;  // It is held as a count, as JSON and as text.
  require_memory(static_cast<double>(targets.width() * targets.width() * bytes_for_a_cell),
                 "the confusion matrix");
  const auto counts = evaluation.confusion_matrix();
  for (std::size_t actual = 0; actual < evaluation.targets().width(); ++actual)
    json["confusion_matrix"].push_back(std::span(&counts(actual, 0), evaluation.targets().width()));
}

}  // namespace vnet::commands
