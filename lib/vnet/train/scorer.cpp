#include "vnet/train/scorer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vnet/core/machine.hpp"

namespace vnet {
namespace {

// Large enough to fill the tiles and the threads, small enough for activations to stay in cache.
constexpr std::size_t batch_rows = 256;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

void to_probabilities(std::span<const float> outputs, Link link, const Targets& targets,
                      std::span<double> result) {
  if (outputs.size() < result.size()) {  // one output for two classes is about the second
    result[1] = link == Link::sigmoid ? sigmoid(outputs[0]) : outputs[0];
    result[0] = link == Link::sigmoid ? sigmoid(-outputs[0]) : 1 - result[1];
    return;
  }
  const double largest = *std::ranges::max_element(outputs);
  std::ranges::transform(outputs, result.begin(), [&](double output) {
    if (link == Link::softmax) return std::exp(output - largest);
    return link == Link::sigmoid ? sigmoid(output) : output;
  });
  const double total = std::accumulate(result.begin(), result.end(), 0.0);
  if (!targets.picks_one_class() || total == 0) return;
  for (double& probability : result) probability /= total;
}

void to_values(std::span<const float> outputs, Link link, const Targets& targets,
               std::span<double> result) {
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double value =
        targets.columns[i].scaling.undo(link == Link::sigmoid ? sigmoid(outputs[i]) : outputs[i]);
    result[i] = targets.logarithmic ? std::exp(value) : value;
  }
}

}  // namespace

Scored Scorer::score(const Dataset& data, const RowList& rows) {
  const std::size_t width = targets_->width();
  require_memory(static_cast<double>(rows.size() * width * sizeof(double)), "scoring");
  Scored scored{Predictions::from_shape({rows.size(), width})};
  scored.loss = score_into(data, rows, {scored.predictions.data(), scored.predictions.size()});
  return scored;
}

double Scorer::score_into(const Dataset& data, std::span<const std::uint32_t> rows,
                          std::span<double> predictions) {
  if (rows.empty()) return 0;
  const std::size_t capacity = std::min(rows.size(), batch_rows);
  const std::size_t outputs = members_.front().outputs();
  const bool has_loss = data.targets.size() > 0;
  if (!pass_ || pass_->capacity() < capacity || pass_has_loss_ != has_loss) {
    pass_.emplace(members_, *parameters_, loss_, Program::Options{.capacity = capacity}, data);
    pass_has_loss_ = has_loss;
    outputs_.resize(capacity * outputs);
  }

  const std::size_t width = targets_->width();
  for (std::size_t first = 0; first < rows.size(); first += capacity) {
    const std::size_t count = std::min(capacity, rows.size() - first);
    pass_->run(data, rows.subspan(first, count), {}, {.samples = count});
    pass_->read_outputs(count, outputs_.data());
    for (std::size_t i = 0; i < count; ++i) {
      const std::span from = std::span(outputs_).subspan(i * outputs, outputs);
      const std::span to = predictions.subspan((first + i) * width, width);
      if (targets_->form == TargetForm::values) {
        to_values(from, pass_->link(), *targets_, to);
      } else {
        // Rounded as `predict` prints them, so that a threshold means the same to everyone.
        to_probabilities(from, pass_->link(), *targets_, to);
        for (double& probability : to) probability = static_cast<float>(probability);
      }
    }
  }
  return has_loss ? parameters_->backend().take_loss().sum / static_cast<double>(rows.size()) : 0;
}

}  // namespace vnet
