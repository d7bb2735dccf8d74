#include "vnet/fit/finish/fit_intervals.hpp"

#include <nlohmann/json.hpp>

#include <unordered_map>
#include <unordered_set>

#include "vnet/core/math.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/targets/encoding.hpp"
#include "vnet/fit/finish/interval_edges.hpp"
#include "vnet/fit/finish/optimism.hpp"
#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet {

namespace {

// docs/predicting.md states these rules.
constexpr std::size_t fewest_rows = 100;
constexpr std::size_t most_calibration_rows = 3'000;

// Rows that the predicting networks did not train on.
struct HeldOutRows {
  std::vector<float> inputs;
  std::vector<double> predictions, truth;
  std::vector<double> spreads;  // A forecast's errors are measured in the spread of its frame.
  OutputFrames frames;
  std::vector<RowFacts> facts;
  std::optional<IntervalModel::Exposure> exposure;  // Rows below its range are left out.

  // Of many rows it takes a sample, which depends on neither the chunks nor the ranks.
  void add(const Dataset& data, std::uint32_t row, std::span<const double> prediction,
           const Targets& targets, int halvings, std::span<const double> own_spreads = {}) {
    const std::span point = prediction.first(targets.point_width());
    const auto is_usable = [&](double value) { return std::isfinite(targets.transformed(value)); };
    if (data.facts[row].weight == 0 || !survives(data.facts[row].number, halvings) ||
        !std::ranges::all_of(point, is_usable) ||
        (exposure && data.inputs(row, exposure->input) < exposure->low))
      return;
    inputs.resize(inputs.size() + data.width());
    data.read_inputs(row, &inputs[inputs.size() - data.width()]);
    predictions.insert(predictions.end(), point.begin(), point.end());
    std::ranges::copy(row_of(data.truth, row), std::back_inserter(truth));
    for (std::size_t i = 0; i < point.size(); ++i)
      spreads.push_back(own_spreads.empty() ? frames.of(data, row, i).scale : own_spreads[i]);
    facts.push_back(data.facts[row]);
  }

  void add_of_all_ranks(const Rows& rows, Runner& runner, int halvings) {
    HeldOutRows own;
    own.exposure = exposure;
    own.frames = frames;
    rows.for_each_chunk([&](const Chunk& chunk) {
      const Predictions predicted = runner.predict(*chunk.data, chunk.rows);
      for (std::size_t i = 0; i < chunk.rows.size(); ++i)
        own.add(*chunk.data, chunk.rows[i], {&predicted(i, 0), predicted.shape(1)},
                runner.model().targets(), halvings);
    });
    const auto append = [&]<class Value>(std::vector<Value>& all, const std::vector<Value>& some) {
      std::ranges::copy(rows->ranks().concatenate<Value>(some), std::back_inserter(all));
    };
    append(inputs, own.inputs);
    append(predictions, own.predictions);
    append(truth, own.truth);
    append(spreads, own.spreads);
    append(facts, own.facts);
  }

  // A backtest has its own encoding, so the inputs are taken from the model's own rows.
  void add_backtests(const Prepared& prepared, int halvings) {
    const RecordedRows& recorded = prepared.backtests.predicted;
    const std::size_t count = prepared.targets().point_width();
    std::unordered_map<std::uint32_t, std::size_t> places;
    for (std::size_t i = 0; i < recorded.size(); ++i) places.emplace(recorded[i].facts.number, i);
    for (const Rows& rows : {prepared.rows.train, prepared.rows.validation}) {
      rows.for_each_chunk([&](const Chunk& chunk) {
        for (const std::uint32_t row : chunk.rows) {
          if (const auto found = places.find(chunk.data->facts[row].number); found != places.end())
            add(*chunk.data, row, recorded[found->second].prediction, prepared.targets(), halvings,
                std::span(prepared.backtests.spreads).subspan(found->second * count, count));
        }
      });
    }
  }

  [[nodiscard]] RowList in_file_order(std::size_t first, std::size_t end) const {
    RowList rows(end - first);
    std::iota(rows.begin(), rows.end(), first);
    std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return facts[row].number; });
    return rows;
  }
};

Json interval_layers(const Preprocessing& preprocessing) {
  Json layers = Json::array();
  const std::vector<Route> routes = site_of(preprocessing).routes;
  if (std::ranges::any_of(routes,
                          [](const Route& route) { return route.kind != Route::Kind::copy; })) {
    const bool has_many_levels = std::ranges::max(routes, {}, &Route::entries).entries > 1'000;
    layers.push_back(
        {{"type", "Embedding"}, {"number_width", 2}, {"category_width", has_many_levels ? 0 : 2}});
  }
  layers.insert(layers.end(),
                {dense_layer(32, "he"), "GELU", dense_layer(32, "he"), "GELU",
                 dense_layer(preprocessing.targets.point_width() * IntervalModel::quantiles.size(),
                             "xavier")});
  return layers;
}

// A target with gaps has fewer calibration rows than the model. Each rank among all of them gets
// the score of the target's own first rank with at least that level.
std::vector<float> with_ranks_of(std::size_t rows, const std::vector<float>& own) {
  std::vector<float> conformal_scores;
  for (std::size_t rank = 1; rank <= rows; ++rank) {
    const std::size_t own_rank = (rank * (own.size() + 1) + rows) / (rows + 1);
    conformal_scores.push_back(own_rank <= own.size() ? own[own_rank - 1]
                                                      : IntervalModel::unsupported);
  }
  return conformal_scores;
}

class IntervalFit {
 public:
  IntervalFit(const Prepared& prepared, HeldOutRows held_out, RowList learning, RowList calibrating,
              double optimism)
      : preprocessing_(prepared.preprocessing),
        count_(prepared.targets().point_width()),
        learning_(std::move(learning)),
        calibrating_(std::move(calibrating)),
        intervals_{.layers = compact_json(interval_layers(preprocessing_))} {
    const Targets& targets = preprocessing_.targets;
    for (std::size_t i = 0; i < held_out.truth.size(); ++i)
      errors_.push_back(
          optimism *
          (targets.transformed(held_out.truth[i]) - targets.transformed(held_out.predictions[i])) /
          held_out.spreads[i]);
    for (std::size_t i = 0; i < count_; ++i) intervals_.targets.push_back(scales_of(held_out, i));
    const Chunk& trained = prepared.rows.train->sample();
    const bool can_be_negative = prepared.rows.train->ranks().any(
        natural_range(prepared.targets(), trained.data->truth, trained.rows).min < 0);
    intervals_.range = targets.range;
    intervals_.exposure = held_out.exposure;
    if (!can_be_negative &&
        std::ranges::none_of(held_out.truth, [](double value) { return value < 0; }))
      intervals_.range.min = std::clamp(0.0, targets.range.min, targets.range.max);

    predictions_ = held_out.predictions;
    spreads_ = held_out.spreads;

    Dataset rows;
    rows.inputs = Array::from_shape({held_out.facts.size(), preprocessing_.width()});
    std::ranges::copy(std::exchange(held_out.inputs, {}), rows.inputs.data());
    intervals_.edges = edges_of(rows.inputs);
    Predictions predictions = Predictions::from_shape({held_out.facts.size(), count_});
    std::ranges::copy(held_out.predictions, predictions.data());
    *data_ = IntervalRunner(intervals_, preprocessing_)
                 .inputs_for(rows, all_rows(rows.rows()), predictions);
  }

  IntervalModel fit() {
    // With a last layer of zeros, all rows have the same band.
    Sequential network = intervals_.network(preprocessing_);
    for (const NamedParameter& named : network[network.size() - 1].parameters())
      named.parameter->value.fill(0);
    IntervalModel even = intervals_;
    even.tensors = network.state_dict();
    const double even_score = calibrate(even);
    if (learning_.empty() || !learn(network)) return even;
    intervals_.tensors = network.state_dict();
    return calibrate(intervals_) < even_score ? intervals_ : even;
  }

 private:
  [[nodiscard]] RowList having(std::size_t target, RowList rows) const {
    std::erase_if(rows,
                  [&](std::uint32_t row) { return std::isnan(errors_[row * count_ + target]); });
    return rows;
  }

  [[nodiscard]] IntervalModel::OfTarget scales_of(const HeldOutRows& held_out,
                                                  std::size_t target) const {
    std::vector<double> predictions;
    std::vector<double> sizes;
    const RowList learning = having(target, learning_);
    for (const std::uint32_t row : learning.empty() ? having(target, calibrating_) : learning) {
      predictions.push_back(
          preprocessing_.targets.transformed(held_out.predictions[row * count_ + target]));
      sizes.push_back(std::abs(errors_[row * count_ + target]));
    }
    const double unit = std::max(quantile(sizes, 0.5), standard_scaling(sizes).center / 10);
    const Scaling scaling = standard_scaling(predictions);
    return {{scaling.center, scaling.scale > 0 ? scaling.scale : 1}, unit > 0 ? unit : 1};
  }

  [[nodiscard]] std::vector<IntervalModel::Edge> edges_of(const Array& inputs) const {
    std::vector<double> predictions, sizes;
    for (std::size_t i = 0; i < predictions_.size(); i += count_)
      predictions.push_back(preprocessing_.targets.transformed(predictions_[i]));
    for (const std::uint32_t row : having(0, calibrating_))
      sizes.push_back(std::abs(errors_[row * count_]) * spreads_[row * count_]);
    return edges_for(preprocessing_, {inputs, predictions, quantile(sizes, 0.9)});
  }

  // Returns false if it diverged, as it may on inputs that are not scaled.
  bool learn(Sequential& network) {
    constexpr std::size_t levels = IntervalModel::quantiles.size();
    data_->targets.resize({data_->rows(), count_ * levels});
    for (std::size_t i = 0; i < errors_.size(); ++i)
      std::fill_n(
          data_->targets.data() + i * levels, levels,
          static_cast<float>(math::asinh(errors_[i] / intervals_.targets[i % count_].unit)));
    TrainingOptions options{
        .loss = {.type = LossKind::quantile, .quantile_count = levels},
        .optimizer = {.type = OptimizerKind::adamw,
                      .learning_rate = 0.006,
                      .beta_2 = 0.95,
                      .weight_decay = 0.1,
                      .schedule = {.type = ScheduleKind::cosine}},
        .epochs = 6,
        .batch_size = std::clamp<std::size_t>(std::bit_floor(learning_.size() / 64), 32, 128)};
    std::ranges::copy(IntervalModel::quantiles, options.loss.quantiles.begin());
    const auto backend = make_backend({.threads = 1});
    const Rows rows(data_, learning_);
    try {
      Loop loop(network, *backend, options, rows.feed());
      loop.run({});
      loop.finish();
    } catch (const Error& error) {
      if (error.failure() != Failure::diverged) throw;
      return false;
    }
    return true;
  }

  // Returns Winkler's score of the 90% bands.
  double calibrate(IntervalModel& intervals) const {
    IntervalRunner runner(intervals, preprocessing_);
    double score = 0;
    const std::vector<IntervalModel::Band> all_bands = runner.bands(*data_, calibrating_);
    for (std::size_t target = 0; target < count_; ++target) {
      const RowList rows = having(target, calibrating_);
      std::vector<IntervalModel::Band> bands;
      std::vector<double> needed;
      for (std::size_t i = 0; i < calibrating_.size(); ++i) {
        const double error = errors_[calibrating_[i] * count_ + target];
        if (!std::isnan(error))
          needed.push_back(
              bands.emplace_back(all_bands[i * count_ + target]).conformal_score(error));
      }
      if (std::ranges::any_of(needed, [](double factor) { return std::isnan(factor); }))
        return HUGE_VAL;
      const double factor = quantile(needed, 0.9);
      for (std::size_t i = 0; i < needed.size(); ++i) {
        const auto [center, below, above] = bands[i];
        const double side = errors_[rows[i] * count_ + target] > center ? above : below;
        score += (factor * (below + above) + 20 * side * std::max(needed[i] - factor, 0.0)) /
                 intervals.targets[target].unit;
      }
      RowList order = all_rows(needed.size());
      std::ranges::stable_sort(
          order, {}, [&](std::uint32_t i) { return predictions_[rows[i] * count_ + target]; });
      std::vector<float> conformal_scores;
      for (const std::uint32_t i : order)
        conformal_scores.push_back(static_cast<float>(std::min(needed[i], 1e30)));
      sort_and_protect_fifths(conformal_scores);
      intervals.targets[target].conformal_scores =
          with_ranks_of(calibrating_.size(), conformal_scores);
    }
    return score;
  }

  const Preprocessing& preprocessing_;
  std::size_t count_;
  RowList learning_, calibrating_;
  IntervalModel intervals_;
  std::vector<double> predictions_, errors_, spreads_;
  std::shared_ptr<Dataset> data_ = std::make_shared<Dataset>();
};

// Rows of next to no exposure have next to no error, so they say nothing about the others.
std::optional<IntervalModel::Exposure> usual_exposures(const Prepared& prepared) {
  const std::optional<std::size_t> input = site_of(prepared.preprocessing).offset;
  if (!input) return std::nullopt;
  constexpr float least = -7;  // This is about a thousandth of a typical exposure.
  const Chunk& trained = prepared.rows.train->sample();
  std::vector<double> own;
  for (const std::uint32_t row : trained.rows) {
    if (const float value = trained.data->inputs(row, *input); value > least) own.push_back(value);
  }
  const std::vector<double> values = prepared.rows.train->ranks().concatenate<double>(own);
  if (values.empty()) return std::nullopt;
  return IntervalModel::Exposure{*input, static_cast<float>(quantile(values, 0.01)),
                                 static_cast<float>(std::ranges::max(values))};
}

int halvings_for(std::size_t rows, std::size_t width) {
  const std::size_t most = std::clamp<std::size_t>(2'000'000 / width, 1'000, 40'000);
  return rows <= most ? 0 : static_cast<int>(std::bit_width((rows - 1) / most));
}

}  // namespace

void sort_and_protect_fifths(std::vector<float>& conformal_scores) {
  constexpr double most_excess = 1.4;
  constexpr std::size_t fewest_in_a_fifth = 200;
  std::vector<float> by_prediction = conformal_scores;
  std::ranges::sort(conformal_scores);
  const std::size_t count = conformal_scores.size();
  if (count < 5 * fewest_in_a_fifth) return;
  for (std::size_t i = 0; i < 5; ++i) {
    const auto fifth = std::span(by_prediction).subspan(i * (count / 5), count / 5);
    std::ranges::sort(fifth, std::greater());
    for (std::size_t above = 0; above < count; ++above) {
      const auto missed =
          static_cast<std::size_t>(most_excess * static_cast<double>(above + 1) / 5);
      if (missed >= fifth.size()) break;
      float& factor = conformal_scores[count - 1 - above];
      factor = std::max(factor, fifth[missed]);
    }
  }
}

std::shared_ptr<const IntervalModel> fit_intervals(const Prepared& prepared, const Blend& blend,
                                                   const OutOfFold* folds, Runner& runner) {
  const Targets& targets = prepared.targets();
  if (targets.task() != Task::regression) return nullptr;
  // Each target takes about as much memory as so many inputs: its errors, outputs and bands.
  constexpr std::size_t inputs_for_a_target = 8;
  const std::size_t width =
      prepared.preprocessing.width() + inputs_for_a_target * (targets.point_width() - 1);
  HeldOutRows held_out;
  held_out.exposure = usual_exposures(prepared);
  held_out.frames = OutputFrames(prepared.preprocessing);
  std::size_t last_part = 0;  // The last fold, or the validation rows, begin here.
  std::size_t fold = 0;
  std::vector<double> prediction(targets.width());
  const auto add_slice = [&](const OutOfFold::Slice& slice) {
    if (std::exchange(fold, slice.fold) != slice.fold) last_part = held_out.facts.size();
    for (std::size_t i = 0; i < slice.rows.size(); ++i) {
      to_prediction(targets, {&slice.outputs(i, 0), slice.outputs.shape(1)}, Link::none,
                    prediction);
      held_out.add(slice.data, slice.rows[i], prediction, targets,
                   halvings_for(prepared.rows.train.size(), width));
    }
  };
  if (folds != nullptr) folds->for_each_slice(add_slice);
  const Rows& validation = prepared.rows.validation;
  // Only these have the errors of the whole model, on rows that chose none of its epochs.
  const bool has_backtests = prepared.backtests.predicted.size() > 0;
  const bool has_whole_errors =
      folds != nullptr && (has_backtests || validation.size() >= fewest_rows);
  if (has_whole_errors) last_part = held_out.facts.size();
  if (has_backtests) {
    held_out.add_backtests(prepared, halvings_for(prepared.backtests.predicted.size(), width));
  } else if (validation) {
    held_out.add_of_all_ranks(validation, runner, halvings_for(validation.size(), width));
  }
  if (held_out.facts.empty()) return nullptr;

  // After a split by time, the last part is the latest.
  const bool calibrates_on_last_part =
      last_part > 0 && last_part < held_out.facts.size() &&
      (has_whole_errors || prepared.spec.data.split.by == SplitSpec::By::time);
  RowList learning =
      held_out.in_file_order(0, calibrates_on_last_part ? last_part : held_out.facts.size());
  RowList calibrating = held_out.in_file_order(learning.size(), held_out.facts.size());
  if (has_backtests) {  // Their rows are among the folds' too.
    std::unordered_set<std::uint32_t> later;
    for (const std::uint32_t row : calibrating) later.insert(held_out.facts[row].number);
    std::erase_if(learning,
                  [&](std::uint32_t row) { return later.contains(held_out.facts[row].number); });
  }
  if (calibrating.empty()) {
    const std::size_t parts = std::max<std::size_t>(learning.size() / most_calibration_rows, 2);
    const auto calibrates = [&](std::uint32_t row) {
      return held_out.facts[row].cluster % parts == 0;
    };
    std::ranges::copy_if(learning, std::back_inserter(calibrating), calibrates);
    std::erase_if(learning, calibrates);
  }
  if (std::min(learning.size(), calibrating.size()) < fewest_rows) {
    // A forecast's folds know nothing after their origins, so they may fill up a short backtest.
    if (!calibrates_on_last_part ||
        (calibrating.size() < fewest_rows && (!has_backtests || held_out.frames)))
      calibrating = held_out.in_file_order(0, held_out.facts.size());
    learning.clear();
  }
  calibrating = even_sample(calibrating, 2 * most_calibration_rows);
  for (std::size_t i = 0, count = targets.point_width(); i < count; ++i) {
    const auto lacks_it = [&](std::uint32_t row) {
      return std::isnan(held_out.truth[row * count + i]);
    };
    if (std::ranges::all_of(calibrating, lacks_it)) return nullptr;
  }
  const double optimism = has_whole_errors ? 1 : epoch_optimism(blend);
  return std::make_shared<IntervalModel>(IntervalFit(prepared, std::move(held_out),
                                                     std::move(learning), std::move(calibrating),
                                                     optimism)
                                             .fit());
}

}  // namespace vnet
