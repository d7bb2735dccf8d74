#include "vnet/fit/prepare/series_fitting.hpp"

#include "vnet/core/machine.hpp"
#include "vnet/core/math.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/features/followed_columns.hpp"
#include "vnet/data/features/output_frames.hpp"
#include "vnet/data/series/times.hpp"
#include "vnet/model/objective/choice.hpp"

namespace vnet {
namespace {

// No row counts for more than so many usual ones.
constexpr double heaviest_example = 20;

TimePart time_part_of(std::size_t index, const Feature& feature, const Feature& time) {
  const TimeUnit unit = unit_of_part(feature.name, feature.kind, time.kind);
  TimePart part{index, unit.length, unit.first};
  for (const auto* const list : {&feature.categories, &feature.rare}) {
    for (const std::string& text : *list)
      part.by_code.push_back(std::fmax(offset_of_text(text, unit), 0));
  }
  return part;
}

// A panel that knows its columns, and no series yet.
Panel empty_panel(const Preprocessing& preprocessing, const SeriesPlan& plan) {
  constexpr double seconds_in_a_day = 86'400;
  const std::vector<Feature>& features = preprocessing.features;
  Panel panel;
  panel.time = plan.time;
  if (plan.finer_time)
    panel.finer_time =
        time_part_of(*plan.finer_time, features[*plan.finer_time], features[plan.time]);
  for (const std::size_t key : plan.keys)
    panel.keys.push_back({key, features[key].is_time() ? seconds_in_a_day : 1});
  panel.targets.assign(preprocessing.targets.columns.size(),
                       {Smoothing(plan.clock, plan.horizon, false)});
  return panel;
}

// Gives the panel the features that never change within a series, and each series their values.
void add_constants(Panel& panel, const Table& table, std::span<const RowList> by_series,
                   const Encoder& encoder) {
  const std::vector<const Column*> columns = table.with_role(Role::feature);
  const std::vector<std::size_t> own = panel.features();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Feature& feature = encoder.preprocessing().features[i];
    if (feature.is_text() || feature.part || !feature.flagged_marks().empty() ||
        std::ranges::count(own, i) > 0)
      continue;
    const std::vector<double> values = encoder.values_of(i, *columns[i], all_rows(table.rows));
    const auto differ = [&](std::uint32_t one, std::uint32_t other) {
      return values[one] != values[other] &&
             !(std::isnan(values[one]) && std::isnan(values[other]));
    };
    if (std::ranges::any_of(by_series, [&](const RowList& rows) {
          return std::ranges::adjacent_find(rows, differ) != rows.end();
        }))
      continue;
    panel.constants.push_back(i);
    for (std::size_t series = 0; series < by_series.size(); ++series)
      panel.series[series].push_back(by_series[series].empty() ? missing_value
                                                               : values[by_series[series].front()]);
  }
}

TargetPast past_of_target(const Preprocessing& preprocessing, const SeriesPlan& plan,
                          std::size_t target, const SeriesRows& placed, const RowList& rows) {
  std::vector<double> values;
  for (const std::uint32_t row : rows) {
    if (std::isfinite(placed.values[target][row]) && placed.weights[row] > 0)
      values.push_back(placed.values[target][row]);
  }
  if (values.empty()) values.push_back(0);
  const Targets& targets = preprocessing.targets;
  const bool is_amount = std::ranges::min(values) >= 0 &&
                         targets.columns[target].scaling.center == 0 &&
                         targets.transform == TargetTransform::none &&
                         std::ranges::none_of(preprocessing.features, &Feature::has_trend);
  const Scaling typical = standard_scaling(values);
  return {Smoothing(plan.clock, plan.horizon, is_amount),
          targets.variance_power.has_value(),
          {typical.center, typical.scale > 0 ? typical.scale : 1}};
}

// Draws the origins of training rows. Most lie within the horizon, and the others up to a third of
// the past away, so that the network also knows what to do far ahead.
class OriginDraw {
 public:
  OriginDraw(const Smoothing& smoothing, std::uint64_t seed)
      : horizon_(static_cast<double>(smoothing.horizon)),
        log_reach_(math::log(std::max(smoothing.clock.last / 3 / horizon_, 1.0))),
        random_(derive_seed(seed, SeedUse::sample, 0)) {
    // An outlook costs more than a row, so rows share origins. No season is a multiple of these.
    for (const double spacing : {11.0, 23.0, 47.0})
      spacing_ = 4 * spacing <= horizon_ ? spacing : spacing_;
  }

  [[nodiscard]] double before(double step) {
    const bool is_far = random_.uniform() < far_share;
    const double draw = random_.uniform();
    const double ahead = is_far ? std::ceil(horizon_ * math::exp(draw * log_reach_))
                                : 1 + std::floor(draw * horizon_);
    const double origin = spacing_ * std::ceil((step - ahead) / spacing_);
    return origin < step ? origin : step - ahead;
  }

 private:
  static constexpr double far_share = 0.15;

  double horizon_, log_reach_;
  double spacing_ = 1;
  Random random_;
};

// The dataset, followed by a copy of each of these rows.
Dataset with_copies(const Dataset& data, std::span<const Question> copied) {
  const std::size_t count = data.rows() + copied.size();
  require_room_for_rows(static_cast<double>(count * data.record_bytes()), "the rows of the series");
  Dataset grown = data.with_rows(count);
  std::vector<std::byte> record(data.record_bytes());
  for (std::size_t row = 0; row < count; ++row) {
    data.read_record(row < data.rows() ? row : copied[row - data.rows()].row, record.data());
    grown.write_record(row, record.data());
  }
  return grown;
}

// Every row's error is in units of its own spread, so a large series would count no more than a
// small one. Its weight gives it back some of its size.
void weigh_by_spread(Dataset& data, const RowList& rows, const OutputFrames& frames,
                     bool is_logarithmic) {
  if (data.weights.size() == 0) data.weights = xt::ones<float>({data.rows(), std::size_t{1}});
  std::vector<double> sizes;
  for (const std::uint32_t row : rows) {
    const Scaling frame = frames.of(&data.inputs(row, 0), 0);
    sizes.push_back(is_logarithmic ? math::exp(frame.center) : frame.scale);
  }
  const double usual = standard_scaling(sizes).center;
  for (std::size_t i = 0; i < rows.size(); ++i)
    data.weights(rows[i], 0) *= static_cast<float>(std::min(sizes[i] / usual, heaviest_example));
}

}  // namespace

SeriesFitting::SeriesFitting(Preprocessing& preprocessing, const SeriesPlan& plan, const Job& job)
    : start_(std::make_shared<Panel>(empty_panel(preprocessing, plan))), threads_(job.threads) {
  const RowList& rows = job.partition.split.train;
  const auto place = [&] {
    rows_ = place_rows(*start_, job.table, job.partition.truth, Encoder(preprocessing));
  };
  add_series(*start_, job.table, rows, Encoder(preprocessing));
  place();
  if (plan.has_past)
    add_constants(*start_, job.table, rows_.by_series(rows, start_->series.size()),
                  Encoder(preprocessing));
  if (plan.has_past && can_have_trends(preprocessing.targets)) {
    preprocessing.features = with_followed_columns(preprocessing, *start_, job.table, rows_, rows);
    place();
  }
  for (std::size_t i = 0; i < start_->targets.size(); ++i)
    start_->targets[i] = past_of_target(preprocessing, plan, i, rows_, rows);
  start_->index_series();
  ask_about_held_out_rows(job, plan.has_past);
  if (!plan.has_past) return;
  ask_about_training_rows(job);
  for (std::size_t i = 0; i < start_->targets.size(); ++i) fit_mixture(i);
  hand_over(preprocessing);
}

SeriesFitting::SeriesFitting(Preprocessing& preprocessing, const Panel& earlier, const Job& job)
    : start_(std::make_shared<Panel>(earlier)), threads_(job.threads) {
  const RowList& rows = job.partition.split.train;
  add_series(*start_, job.table, rows, Encoder(preprocessing));
  rows_ = place_rows(*start_, job.table, job.partition.truth, Encoder(preprocessing));
  // A series whose whole past is in the table starts anew, so that each row has origins before it.
  const std::vector<RowList> by_series = rows_.by_series(rows, start_->series.size());
  for (TargetPast& past : start_->targets) {
    for (std::size_t i = 0; i < by_series.size(); ++i) {
      if (!by_series[i].empty() &&
          rows_.steps[by_series[i].front()] <= past.summaries[i].whole.first_step)
        past.summaries[i] = Summary(start_->clock());
    }
  }
  ask_about_held_out_rows(job, true);
  ask_about_training_rows(job);
  hand_over(preprocessing);
}

void SeriesFitting::ask_about_held_out_rows(const Job& job, bool has_past) {
  const Split& split = job.partition.split;
  const Panel& panel = *start_;
  observed_ = training_ = split.train;
  double end = -HUGE_VAL;
  const auto extend_to = [&](const RowList& rows) {
    for (const std::uint32_t row : rows) end = std::fmax(end, rows_.steps[row]);
  };
  extend_to(split.train);
  for (const RowList* const rows : {&split.validation, &split.test}) {
    // A fold stands for the future of a model that is told the newest rows after each horizon.
    const bool is_fold = job.partition.fold && rows == &split.test;
    const bool is_rolling = is_fold && has_past;
    if (is_fold) extend_to(split.validation);
    for (const std::uint32_t row : *rows) {
      const auto horizon = static_cast<double>(panel.horizon());
      const double passed = std::max(std::floor((rows_.steps[row] - end - 1) / horizon), 0.0);
      if (!std::isnan(passed))
        questions_.push_back({row, is_rolling ? end + passed * horizon : end});
    }
    if (job.partition.fold) observed_.insert(observed_.end(), rows->begin(), rows->end());
  }
  own_questions_ = questions_.size();
  first_restated_ = job.partition.fold ? 0 : questions_.size();
}

void SeriesFitting::ask_about_training_rows(const Job& job) {
  const Split& split = job.partition.split;
  const Panel& panel = *start_;
  OriginDraw draw(panel.targets.front().smoothing, job.seed);
  std::vector<Question> copies;
  const std::vector<RowList> by_series = rows_.by_series(split.train, panel.series.size());
  for (std::size_t series = 0; series < by_series.size(); ++series) {
    const RowList& rows = by_series[series];
    // Its outlook is known from this step on.
    double known = panel.targets.front().summaries[series].is_known() ? -HUGE_VAL : HUGE_VAL;
    float steps = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double step = rows_.steps[rows[i]];
      questions_.push_back({rows[i], std::max(draw.before(step), std::min(known, step - 1))});
      for (std::size_t copy = 1; copy < origins_for_a_row(split.train.size()); ++copy) {
        if (const double origin = draw.before(step); origin >= known)
          copies.push_back({rows[i], origin});
      }
      if ((i == 0 || step > rows_.steps[rows[i - 1]]) && ++steps == Summary::fewest_steps)
        known = std::min(known, step);
    }
  }
  own_questions_ = questions_.size();
  const std::size_t examples = split.train.size() + copies.size();
  questions_.insert(questions_.end(), copies.begin(), copies.end());
  // A few rows pose as those of an unknown series, so that the network can answer for one.
  constexpr std::size_t rows_for_a_stranger = 50;
  if (panel.keys.empty()) return;
  for (const std::uint32_t row : even_sample(split.train, examples / rows_for_a_stranger)) {
    if (!std::isnan(rows_.steps[row])) questions_.push_back({row, -HUGE_VAL});
  }
}

void SeriesFitting::fit_mixture(std::size_t target) {
  TargetPast& past = start_->targets[target];
  std::vector<Question> asked;
  std::ranges::copy_if(questions_, std::back_inserter(asked), [&](const Question& question) {
    return std::isfinite(question.origin + rows_.values[target][question.row]) &&
           std::ranges::binary_search(training_, question.row);
  });
  std::vector<Mixture::Example> examples(asked.size());
  const auto answer = [&](std::size_t i, const Outlook& outlook) {
    if (!outlook.is_known()) return;
    const std::uint32_t row = asked[i].row;
    const auto& figures = outlook.figures;
    Mixture::Example& example = examples[i];
    std::ranges::transform(past.mixture.project(outlook, rows_.steps[row], past.smoothing).terms,
                           example.terms.begin(),
                           [](double term) { return static_cast<float>(term); });
    example.lead = static_cast<float>(rows_.steps[row] - figures[of_outlook::origin]);
    example.change = static_cast<float>((rows_.values[target][row] - figures[of_outlook::level]) /
                                        figures[of_outlook::unit]);
    example.weight = static_cast<float>(rows_.weights[row] * figures[of_outlook::unit]);
  };
  replay(*start_, target, rows_, training_, asked, answer, threads_);
  std::erase_if(examples, [](const Mixture::Example& example) { return example.weight <= 0; });
  double usual = 0;
  for (const Mixture::Example& example : examples)
    usual += example.weight / static_cast<double>(examples.size());
  for (Mixture::Example& example : examples)
    example.weight = static_cast<float>(std::min(example.weight / usual, heaviest_example));
  past.mixture.fit(examples, past.smoothing);
}

void SeriesFitting::hand_over(Preprocessing& preprocessing) const {
  Panel panel = *start_;
  for (std::size_t i = 0; i < panel.targets.size(); ++i) {
    TargetPast& past = panel.targets[i];
    past.summaries = replay(*start_, i, rows_, training_, {}, {}, threads_);
    pool_single_visits(past.summaries, past.smoothing);
    std::ranges::for_each(past.summaries, &Summary::forget_rows);
    past.refresh();
  }
  preprocessing.set_panel(std::move(panel));
}

std::vector<SeriesFitting::Copy> SeriesFitting::restate(Dataset& data,
                                                        const Preprocessing& preprocessing,
                                                        const Split& split) const {
  if (!*this) return {};
  const std::size_t table_rows = data.rows();
  const std::span copied = std::span(questions_).subspan(own_questions_);
  data.naive =
      xt::zeros<double>({table_rows, naive_kinds * start_->targets.size()}) + missing_value;
  if (!copied.empty()) data = with_copies(data, copied);
  const OutputFrames frames(preprocessing);
  for (std::size_t target = 0; target < start_->targets.size(); ++target) {
    const TargetPast& past = start_->targets[target];
    const Outlook stranger = past.outlook_for(Summary(start_->clock()));
    const auto answer = [&](std::size_t i, const Outlook& known) {
      const auto [row, origin] = questions_[i];
      const Outlook& outlook = std::isinf(origin) ? stranger : known;
      const std::size_t place = i < own_questions_ ? row : table_rows + i - own_questions_;
      write_naive_forecasts(outlook, rows_, row, past, preprocessing.targets, target,
                            &data.naive(place, 0));
      if (frames && i >= first_restated_)
        past.encode(
            outlook, rows_.steps[row],
            &data.inputs(place, frames.input_of(target) + TargetPast::frame_inputs - past.width()));
    };
    replay(*start_, target, rows_, observed_, questions_, answer, threads_);
  }
  if (!frames) return {};

  std::vector<Copy> copies;
  RowList trained = split.train;
  for (const auto& [row, origin] : copied) {
    trained.push_back(static_cast<std::uint32_t>(table_rows + copies.size()));
    copies.push_back({row, std::isfinite(origin)});
  }
  data.targets = encode_targets_of(data, preprocessing);
  // A series that has been flat has next to no spread, so its next change would swamp all others.
  constexpr float furthest = 12;
  for (const std::uint32_t row : trained) {
    for (float& target : std::span(&data.targets(row, 0), data.targets.shape(1)))
      target = std::clamp(target, -furthest, furthest);
  }
  weigh_by_spread(data, trained, frames, start_->targets.front().is_logarithmic);
  return copies;
}

}  // namespace vnet
