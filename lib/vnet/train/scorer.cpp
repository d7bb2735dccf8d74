#include "vnet/train/scorer.hpp"

#include "vnet/core/machine.hpp"

namespace vnet {
namespace {

// Large enough to fill the tiles and the threads, small enough for activations to stay in cache.
constexpr std::size_t batch_rows = 256;

}  // namespace

Scored Scorer::score(const Dataset& data, const RowList& rows) {
  const std::size_t width = objective_->width();
  require_memory(static_cast<double>(rows.size() * width * sizeof(double)), "scoring");
  Scored scored{Predictions::from_shape({rows.size(), width})};
  scored.loss = score_into(data, rows, {scored.predictions.data(), scored.predictions.size()});
  return scored;
}

void Scorer::score(const Rows& rows, Evaluation& evaluation) {
  Ranks& ranks = rows->ranks();
  rows.for_each_chunk([&](const Chunk& chunk) {
    const Scored scored = score(*chunk.data, chunk.rows);
    std::vector<double> observed;
    for (const std::uint32_t row : chunk.rows)
      objective_->append_observed(row_of(chunk.data->truth, row), observed);
    const std::span predictions(scored.predictions.data(), scored.predictions.size());
    if (ranks.size() == 1) {
      evaluation.add(predictions, observed, scored.loss);
    } else {
      const std::vector<double> losses = ranks.each(scored.loss);
      const auto all_predictions = ranks.gather_values(predictions);
      const auto all_observed = ranks.gather_values<double>(observed);
      for (std::size_t i = 0; i < ranks.size(); ++i)
        evaluation.add(all_predictions[i], all_observed[i], losses[i]);
    }
    if (!rows->is_resident()) evaluation.limit_memory();
  });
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

  const std::size_t width = objective_->width();
  for (std::size_t first = 0; first < rows.size(); first += capacity) {
    const std::size_t count = std::min(capacity, rows.size() - first);
    pass_->run(data, rows.subspan(first, count), {}, {.samples = count});
    pass_->read_outputs(count, outputs_.data());
    for (std::size_t i = 0; i < count; ++i) {
      objective_->predict(std::span(outputs_).subspan(i * outputs, outputs), pass_->link(),
                          predictions.subspan((first + i) * width, width));
    }
  }
  return has_loss ? parameters_->backend().take_loss().sum / static_cast<double>(rows.size()) : 0;
}

}  // namespace vnet
