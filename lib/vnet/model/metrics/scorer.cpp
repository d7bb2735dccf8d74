#include "vnet/model/metrics/scorer.hpp"

#include <algorithm>

#include "vnet/core/machine.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {
namespace {

// Large enough to fill the tiles and the threads, small enough for activations to stay in cache.
constexpr std::size_t batch_rows = 256;

// Scored rows in flat arrays, as ranks exchange them.
struct Slice {
  std::vector<double> predictions, observed, naive;
  std::vector<float> losses, exposures;
  std::vector<RowFacts> facts;

  void gather(Ranks& ranks) {
    if (ranks.size() == 1) return;
    predictions = ranks.concatenate<double>(predictions);
    observed = ranks.concatenate<double>(observed);
    naive = ranks.concatenate<double>(naive);
    losses = ranks.concatenate<float>(losses);
    exposures = ranks.concatenate<float>(exposures);
    facts = ranks.concatenate<RowFacts>(facts);
  }
};

}  // namespace

Predictions Scorer::predict(const Dataset& data, const RowList& rows) {
  const std::size_t width = targets_->width();
  require_memory(static_cast<double>(rows.size() * width * sizeof(double)), "scoring");
  Predictions predictions = Predictions::from_shape({rows.size(), width});
  score_into(data, rows, {predictions.data(), predictions.size()});
  return predictions;
}

void Scorer::score(const Rows& rows, const std::function<void(const ScoredRow&)>& visit) {
  const std::size_t width = targets_->width();
  const std::size_t observed = observed_width(*targets_);
  const std::size_t slice_rows = batch_rows * std::max<std::size_t>(128 / width, 1);
  Ranks& ranks = rows->ranks();
  Slice slice;
  rows.for_each_chunk([&](const Chunk& chunk) {
    const Dataset& data = *chunk.data;
    for (std::span<const std::uint32_t> rest = chunk.rows; ranks.any(!rest.empty());) {
      const std::span own = rest.first(std::min(rest.size(), slice_rows));
      rest = rest.subspan(own.size());
      slice.predictions.resize(own.size() * width);
      slice.losses.assign(own.size(), 0);
      slice.observed.clear();
      slice.naive.clear();
      slice.facts.clear();
      slice.exposures.clear();
      score_into(data, own, slice.predictions, slice.losses);
      for (const std::uint32_t row : own) {
        append_observed(*targets_, row_of(data.truth, row), slice.observed);
        std::ranges::copy(row_of(data.naive, row), std::back_inserter(slice.naive));
        slice.facts.push_back(data.facts[row]);
        slice.exposures.push_back(exposure_of(data, row, members_.front().offset()));
      }
      slice.gather(ranks);
      for (std::size_t i = 0; i < slice.facts.size(); ++i) {
        visit({std::span(slice.predictions).subspan(i * width, width),
               std::span(slice.observed).subspan(i * observed, observed), slice.losses[i],
               slice.facts[i], slice.exposures[i],
               std::span(slice.naive).subspan(i * data.naive.shape(1), data.naive.shape(1))});
      }
    }
  });
}

void Scorer::score(const Rows& rows, Evaluation& evaluation, const ProgressHook& progress) {
  constexpr std::size_t rows_between_reports = 4'096;
  evaluation.expect(rows.size());
  score(rows, [&, all = static_cast<double>(rows.size())](const ScoredRow& row) {
    evaluation.add(row);
    if (progress && evaluation.rows() % rows_between_reports == 0)
      progress("scoring", static_cast<double>(evaluation.rows()) / all);
  });
}

Pass& Scorer::pass_for(const Dataset& data, std::size_t rows) {
  const std::size_t capacity = std::min(rows, batch_rows);
  const bool has_loss = data.targets.size() > 0;
  if (pass_ && pass_->capacity() >= capacity && pass_has_loss_ == has_loss) return *pass_;
  pass_has_loss_ = has_loss;
  pass_has_run_ = false;
  outputs_.resize(capacity * members_.front().outputs());
  return pass_.emplace(members_, *parameters_, loss_, Program::Options{.capacity = capacity}, data,
                       weights_);
}

void Scorer::run(Pass& pass, const Dataset& data, std::span<const std::uint32_t> rows,
                 float* outputs) {
  const bool repeats = std::exchange(pass_has_run_, true) && parameters_->are_fixed();
  pass.run(data, rows, {}, {.samples = rows.size(), .has_same_parameters = repeats});
  pass.read_outputs(rows.size(), outputs);
  const std::size_t width = members_.front().outputs();
  for (std::size_t i = 0; frames_ && i < rows.size(); ++i)
    frames_.unframe(&data.inputs(rows[i], 0), {outputs + i * width, width});
}

Array Scorer::outputs(const Dataset& data, std::span<const std::uint32_t> rows) {
  Array outputs = Array::from_shape({rows.size(), members_.front().outputs()});
  for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
    const std::size_t count = std::min(batch_rows, rows.size() - first);
    run(pass_for(data, count), data, rows.subspan(first, count), &outputs(first, 0));
  }
  std::ignore = parameters_->backend().take_loss();
  return outputs;
}

void Scorer::score_into(const Dataset& data, std::span<const std::uint32_t> rows,
                        std::span<double> predictions, std::span<float> losses) {
  if (rows.empty()) return;
  Pass& pass = pass_for(data, rows.size());
  const bool has_loss = pass_has_loss_;
  const std::size_t outputs = members_.front().outputs();
  const std::size_t width = targets_->width();
  for (std::size_t first = 0; first < rows.size(); first += batch_rows) {
    const std::size_t count = std::min(batch_rows, rows.size() - first);
    run(pass, data, rows.subspan(first, count), outputs_.data());
    if (has_loss && !losses.empty()) pass.read_losses(count, &losses[first]);
    for (std::size_t i = 0; i < count; ++i) {
      to_prediction(*targets_, std::span(outputs_).subspan(i * outputs, outputs), pass.link(),
                    predictions.subspan((first + i) * width, width));
    }
  }
  // The back end's tally is training's, and must not keep these losses.
  if (has_loss) std::ignore = parameters_->backend().take_loss();
}

}  // namespace vnet
