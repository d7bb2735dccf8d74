#include "vnet/use/forecast/future_rows.hpp"

#include <fmt/format.h>

#include "vnet/data/features/marks.hpp"
#include "vnet/data/features/scoring_reader.hpp"
#include "vnet/data/io/column_names.hpp"

namespace vnet {
namespace {

// Takes steps until there are `count`, or until the next would be after `end`.
std::vector<double> open_steps(const Panel& panel, std::size_t count, double end) {
  const Clock& clock = panel.clock();
  double step = clock.last;
  std::vector<bool> is_open(clock.all_slots());
  for (const TargetPast& past : panel.targets) {
    for (const Summary& summary : past.summaries) {
      if (summary.whole.steps > 0) step = std::max<double>(step, summary.whole.last_step);
      for (std::size_t i = 0; i < is_open.size(); ++i)
        is_open[i] = is_open[i] || summary.slots[i].visits > 0;
    }
  }
  // Only a short season has surely come often enough for each of its open slots to be known.
  std::vector<std::size_t> seasons;
  for (std::size_t i = 0; i < clock.seasons.size(); ++i) {
    const Season& season = clock.seasons[i];
    const auto first = is_open.begin() + static_cast<std::ptrdiff_t>(clock.first_slot(i));
    if (!season.goes_by_week && clock.last >= 3 * static_cast<double>(season.slots) &&
        std::count(first, first + static_cast<std::ptrdiff_t>(season.slots), true) > 0)
      seasons.push_back(i);
  }
  std::vector<double> steps;
  while (steps.size() < count && ++step <= std::min(end, Clock::farthest_step)) {
    if (std::ranges::all_of(seasons,
                            [&](std::size_t i) { return is_open[clock.place_of(i, step)]; }))
      steps.push_back(step);
  }
  return steps;
}

// Writes the time's one or two values.
void write_time(const Panel& panel, double step, std::span<double> values) {
  const double time = values[panel.time] = panel.clock().time_of(step);
  if (!panel.finer_time) return;
  const TimePart& part = *panel.finer_time;
  values[panel.time] = std::floor(time + panel.clock().step / 4);
  const double rest = time - values[panel.time];
  const auto nearest = std::ranges::min_element(
      part.by_code, {}, [&](double offset) { return std::abs(offset - rest); });
  // A part with a factor of 1 is a time of day, and any other a whole number.
  values[part.feature] = !part.by_code.empty() ? static_cast<double>(nearest - part.by_code.begin())
                         : part.factor == 1    ? rest
                                               : std::round(rest / part.factor) + part.first;
}

std::vector<std::string> names_of_features(std::span<const std::size_t> indices,
                                           std::span<const Feature> features) {
  std::vector<std::string> names;
  for (const std::size_t i : indices) {
    if (features[i].part.index == 0) names.push_back(features[i].column_name());
  }
  return names;
}

}  // namespace

FutureRows::FutureRows(const Preprocessing& preprocessing, const Job& job, Notes& notes)
    : preprocessing_(&preprocessing), panel_(preprocessing.panel()) {
  const std::vector<std::size_t> own = panel_->features();
  for (std::size_t i = 0; i < preprocessing.features.size(); ++i) {
    if (std::ranges::count(own, i) + std::ranges::count(panel_->constants, i) == 0)
      varying_.push_back(i);
  }
  if (job.source) {
    read(*job.source, job, notes);
  } else if (!varying_.empty()) {
    const std::vector<std::size_t> time(own.begin(), own.end() - std::ssize(panel_->keys));
    throw Error(
        Failure::usage,
        "a forecast needs the future values of " +
            quote_list(names_of_features(varying_, preprocessing.features), 12),
        fmt::format(
            "pass --data FILE with those columns beside {}, or train again with --ignore for each",
            quote_list(names_of_features(time, preprocessing.features))));
  }
  constexpr std::size_t most_steps = 1'000'000;
  if (!job.horizon && !rows_.empty())
    steps_ = open_steps(*panel_, most_steps, rows_.rbegin()->first.front());
  if (steps_.empty())
    steps_ = open_steps(*panel_, job.horizon.value_or(panel_->horizon()), HUGE_VAL);
}

void FutureRows::read(const Source& source, const Job& job, Notes& notes) {
  const std::vector<Feature>& features = preprocessing_->features;
  given_keys_ = panel_->keys;
  if (!source.is_pipe()) {
    Notes told_later;
    const auto reader = open_table(source, job.data.dialect, {}, told_later);
    const ColumnNames names(reader->heading());
    if (reader->heading().is_named)
      std::erase_if(given_keys_,
                    [&](const SeriesKey& key) { return !names.named(features[key.feature].name); });
  }
  std::vector<std::size_t> wanted = varying_;
  wanted.push_back(panel_->time);
  if (panel_->finer_time) wanted.push_back(panel_->finer_time->feature);
  for (const SeriesKey& key : given_keys_) wanted.push_back(key.feature);
  std::ranges::sort(wanted);
  Preprocessing narrow{preprocessing_->file_columns, preprocessing_->case_sensitive};
  narrow.targets = preprocessing_->targets;
  for (const std::size_t i : wanted) narrow.features.push_back(features[i]);

  const Encoder encoder(narrow);
  table_ = ScoringReader(source, encoder, job.data, {}, notes).read_all(job.threads, notes);
  encoder.find_unusual(table_).report(table_.source, narrow, notes);
  given_.resize(features.size());
  columns_.resize(features.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    columns_[wanted[i]] = table_.with_role(Role::feature)[i];
    given_[wanted[i]] = encoder.values_of(i, *columns_[wanted[i]], all_rows(table_.rows));
  }
  std::vector<double> values(features.size());
  for (std::size_t row = 0; row < table_.rows; ++row) {
    for (const std::size_t i : wanted) values[i] = given_[i][row];
    const std::vector<double> place =
        place_of(values, panel_->step_of([&](std::size_t i) { return values[i]; }));
    const auto is_unknown = [&](const SeriesKey& key) {
      return key.level_of(values[key.feature]) == key.levels.size();
    };
    if (std::isnan(place.front()) || std::ranges::any_of(given_keys_, is_unknown)) continue;
    if (const auto [first, is_new] = rows_.emplace(place, row); !is_new)
      throw Error(
          Failure::file,
          fmt::format("{}: {} has the time and the keys of {}", table_.source, table_.place_of(row),
                      table_.place_of(first->second)),
          "give one row for each series and step, or use vnet predict for rows of your own");
  }
}

std::vector<double> FutureRows::place_of(std::span<const double> values, double step) const {
  std::vector<double> place{step};
  for (const SeriesKey& key : given_keys_) place.push_back(key.whole(values[key.feature]));
  return place;
}

void FutureRows::fill(std::size_t series, double step, std::span<double> values,
                      std::span<std::string> texts) const {
  const std::vector<Feature>& features = preprocessing_->features;
  auto own = panel_->series[series].begin();
  for (const SeriesKey& key : panel_->keys) values[key.feature] = *own++;
  for (const std::size_t constant : panel_->constants) values[constant] = *own++;
  write_time(*panel_, step, values);
  if (varying_.empty()) return;
  const auto found = rows_.find(place_of(values, step));
  if (found == rows_.end())
    throw Error(
        Failure::file,
        fmt::format(
            "{} has no row for {}{}", table_.source,
            cell_text(features[panel_->time], panel_->clock().time_of(step)),
            given_keys_.empty() ? "" : " and " + printable(series_name(*preprocessing_, series))),
        "add it, lower --horizon, or use vnet predict for just the rows that you have");
  const std::size_t row = found->second;
  for (const std::size_t i : varying_) {
    values[i] = pack_mark({given_[i][row], features[i].flag_of(columns_[i]->mark(row))});
    if (features[i].is_text()) texts[i] = columns_[i]->text(row);
  }
}

std::string cell_text(const Feature& feature, double value) {
  if (feature.is_quantity()) return fmt::format("{:.15g}", value);
  if (feature.is_time()) {
    if (!feature.get<block::Cycles>().has_time_of_day) return date_text(std::round(value));
    const bool has_zone = feature.notation.zone == ZoneRule::required;
    return moment_text(
        value, has_zone ? std::optional(feature.notation.utc_offset.value_or(0)) : std::nullopt);
  }
  const auto code = static_cast<std::size_t>(value);
  return code < feature.categories.size() ? feature.categories[code]
                                          : feature.rare.at(code - feature.categories.size());
}

std::string series_name(const Preprocessing& preprocessing, std::size_t series) {
  const Panel& panel = *preprocessing.panel();
  std::vector<std::string> parts;
  for (const SeriesKey& key : panel.keys) {
    const Feature& feature = preprocessing.features[key.feature];
    parts.push_back(feature.name + ' ' + cell_text(feature, panel.series[series][parts.size()]));
  }
  return join(parts, ", ");
}

}  // namespace vnet
