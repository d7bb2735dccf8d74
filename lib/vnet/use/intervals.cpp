#include "vnet/use/intervals.hpp"

#include <fmt/format.h>

#include "vnet/core/math.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

double exposure_scale(const IntervalModel& intervals, const Dataset& data, std::uint32_t row) {
  using Exposure = IntervalModel::Exposure;
  if (!intervals.exposure) return 1;
  const auto [input, low, high] = *intervals.exposure;
  const float value = data.inputs(row, input);
  return math::exp(Exposure::power_below * std::min(value - low, 0.0F) +
                   Exposure::power_above * std::max(value - high, 0.0F));
}

}  // namespace

std::vector<double> conformal_quantiles(const ModelData& model, double level) {
  if (!model.preprocessing.targets.classes.empty())
    throw Error(Failure::usage,
                "prediction intervals are for a regression, but this model is a classifier",
                "use its probabilities");
  if (std::isnan(level) || level <= 0 || level >= 1)
    throw Error(Failure::usage,
                "the level " + number_text(level) + " of an interval is not between 0 and 1",
                "pass a share, such as 0.9");
  if (!model.intervals) {
    throw Error(
        Failure::usage,
        "the model has no intervals, since none were calibrated on rows that it did not train on",
        "train it again with --set data.validation=0.2, or with --set ensemble=5");
  }
  // A new row's score is equally likely to take each of the n + 1 ranks among these.
  const std::size_t rows = model.intervals->calibration_rows();
  constexpr double rounding = 1e-9;
  const auto rank = static_cast<std::size_t>(
      std::max(std::ceil(static_cast<double>(rows + 1) * level - rounding), 1.0));
  if (const std::size_t highest = model.intervals->highest_rank(); rank > highest) {
    throw Error(
        Failure::usage,
        fmt::format("an interval at {} needs {:.0f} calibration rows, but {}", number_text(level),
                    std::ceil(level / (1 - level) - rounding),
                    highest == rows ? fmt::format("the model has {}", rows)
                                    : "a target with gaps has fewer"),
        fmt::format(
            "ask for at most {}, or train on more rows or with a larger data.validation",
            std::floor(1e4 * static_cast<double>(highest) / static_cast<double>(rows + 1)) / 1e4));
  }
  std::vector<double> band_factors;
  band_factors.reserve(model.intervals->targets.size());
  for (const IntervalModel::OfTarget& target : model.intervals->targets)
    band_factors.push_back(target.conformal_scores[rank - 1]);
  return band_factors;
}

IntervalRunner::IntervalRunner(const IntervalModel& intervals, const Preprocessing& preprocessing)
    : intervals_(&intervals),
      targets_(&preprocessing.targets),
      frames_(preprocessing),
      network_(intervals.network(preprocessing)),
      parameters_(*backend_, network_.parameters(), 0),
      scorer_({&network_, 1}, parameters_, {.type = LossKind::mean_squared_error},
              preprocessing.targets) {}

Dataset IntervalRunner::inputs_for(const Dataset& data, std::span<const std::uint32_t> rows,
                                   const Predictions& predictions) const {
  Dataset widened;
  widened.inputs.resize({rows.size(), network_.inputs()});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    data.read_inputs(rows[row], &widened.inputs(row, 0));
    double excess = 1;  // The exposure is so many times the highest of its range.
    if (const auto& exposure = intervals_->exposure) {
      float& input = widened.inputs(row, exposure->input);
      excess = math::exp(std::max(input - exposure->high, 0.0F));
      input = std::clamp(input, exposure->low, exposure->high);
    }
    for (std::size_t i = 0; i < intervals_->targets.size(); ++i)
      widened.inputs(row, data.width() + i) =
          intervals_->input_for(targets_->transformed(predictions(row, i) / excess), i);
  }
  return widened;
}

std::vector<IntervalModel::Band> IntervalRunner::bands(const Dataset& inputs,
                                                       std::span<const std::uint32_t> rows) {
  const Array outputs = scorer_.outputs(inputs, rows);
  std::vector<IntervalModel::Band> bands;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double widening = intervals_->widening({&inputs.inputs(rows[row], 0), inputs.width()});
    for (std::size_t i = 0; i < intervals_->targets.size(); ++i) {
      const auto [center, below, above] = intervals_->band({&outputs(row, 0), outputs.shape(1)}, i);
      bands.push_back({center, widening * below, widening * above});
    }
  }
  return bands;
}

std::vector<Interval> IntervalRunner::intervals(const Dataset& data,
                                                std::span<const std::uint32_t> rows,
                                                const Predictions& predictions,
                                                std::span<const double> band_factors) {
  std::vector<Interval> intervals;
  for (const IntervalModel::Band& band :
       bands(inputs_for(data, rows, predictions), all_rows(rows.size()))) {
    const std::size_t target = intervals.size() % band_factors.size();
    const std::size_t row = intervals.size() / band_factors.size();
    const double prediction = predictions(row, target);
    const double scale =
        exposure_scale(*intervals_, data, rows[row]) * frames_.of(data, rows[row], target).scale;
    const auto bound = [&](double reach) {
      return targets_->untransformed(targets_->transformed(prediction) +
                                     scale * (band.center + band_factors[target] * reach));
    };
    const auto [min, max] = intervals_->range;
    intervals.push_back({std::clamp(std::min(bound(-band.below), prediction), min, max),
                         std::clamp(std::max(bound(band.above), prediction), min, max)});
  }
  return intervals;
}

}  // namespace vnet
