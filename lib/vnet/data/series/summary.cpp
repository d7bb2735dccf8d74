#include "vnet/data/series/summary.hpp"

#include "vnet/core/math.hpp"

namespace vnet {
namespace {

double kept_for(double half_life) { return math::pow(0.5, 1 / half_life); }

double square(double value) { return value * value; }

// The anomalies go by the longest season that has a slot for each step.
std::size_t season_of_anomalies(const Clock& clock) {
  for (std::size_t i = clock.seasons.size(); i-- > 0;) {
    if (clock.steps_in_a_slot(clock.seasons[i]) <= 1) return i;
  }
  return clock.seasons.size();
}

void add_anomaly(Summary::Whole& whole, double anomaly, const Smoothing& smoothing) {
  if (whole.anomalies.front().weight > 0) {
    whole.anomaly_change.add(anomaly - whole.anomalies[1].value, smoothing);
    for (std::size_t i = 0; i < half_lives; ++i)
      whole.anomaly_misses[i].add(std::abs(anomaly - whole.anomalies[i].value),
                                  smoothing.errors_kept);
  }
  for (std::size_t i = 0; i < half_lives; ++i) whole.anomalies[i].add(anomaly, smoothing.kept[i]);
}

// Returns the visit's value, held to two deviations of what the slot's earlier visits foretold. A
// feast or an outage then does not come back in every later cycle.
double compare_visit(Summary::OfSeason& season, const Summary::Slot& slot,
                     const Smoothing::OfSeason& kept) {
  constexpr double most_deviations = 2;
  constexpr float fewest_comparisons = 3;
  const double rise = season.visit.value - slot.lasting.value;
  double excess = 0;
  if (season.drift.weight > 0) {
    const double surprise = rise - season.drift.value;
    const double inflation = 1 + 1 / std::min<double>(slot.visits, 2 / (1 - kept.lasting));
    const double limit = most_deviations * std::sqrt(season.noise.value * inflation);
    if (season.noise.weight > fewest_comparisons)
      excess = surprise - std::clamp(surprise, -limit, limit);
    season.noise.add(square(surprise) / inflation, kept.noise);
  }
  season.drift.add(rise, kept.drift);
  season.rise.add(rise - excess, kept.rise);
  season.lag.add(season.visit.step - slot.lasting.step, kept.rise);
  return season.visit.value - excess;
}

void end_visit(Summary& summary, std::size_t index, const Smoothing& smoothing) {
  Summary::OfSeason& season = summary.seasons[index];
  if (season.visit_steps == 0) return;
  Summary::Slot& slot = summary.slots[smoothing.clock.place_of(index, season.visit_end)];
  const Smoothing::OfSeason& kept = smoothing.seasons[index];
  const DatedMean& visit = season.visit;
  // A visit that covers only a part of its slot, as the first days of a file may, counts for less.
  const double weight =
      visit.weight /
      std::max<double>(season.visit_steps,
                       std::floor(smoothing.clock.steps_in_a_slot(smoothing.clock.seasons[index])));
  const double value = slot.visits > 0 ? compare_visit(season, slot, kept) : visit.value;
  slot.lasting.add(value, visit.step, kept.lasting, weight);
  slot.recent.add(visit.value, visit.step, kept.recent, weight);
  slot.last_value = visit.value;
  slot.steps += season.visit_steps;
  ++slot.visits;
  season.visit = {};
  season.visit_steps = 0;
}

void add_to_season(Summary& summary, std::size_t index, const Observation& next,
                   const Smoothing& smoothing) {
  const Clock& clock = smoothing.clock;
  Summary::OfSeason& season = summary.seasons[index];
  const std::size_t place = clock.place_of(index, next.step);
  if (season.visit_steps > 0 && place != clock.place_of(index, season.visit_end))
    end_visit(summary, index, smoothing);
  if (const Summary::Slot& slot = summary.slots[place]; slot.visits > 0) {
    season.naive_errors.add(square(next.value - slot.last_value), smoothing.kept.back());
    if (index == season_of_anomalies(clock))
      add_anomaly(summary.whole, next.value - slot.lasting.value, smoothing);
  }
  season.visit.add(next.value, next.step, 1, next.weight);
  season.visit_end = static_cast<float>(next.step);
  ++season.visit_steps;
  if (place != clock.place_of(index, next.step + 1)) end_visit(summary, index, smoothing);
}

// Calls `visit` with a span of each part.
void for_each_summary_part(auto& summary, const auto& visit) {
  visit(std::span(&summary.whole, 1));
  visit(std::span(summary.seasons));
  visit(std::span(summary.slots));
}

// A change to these structs is a change to the model's format.
static_assert(sizeof(Summary::Whole) == 89 * sizeof(float) &&
              sizeof(Summary::OfSeason) == 15 * sizeof(float) &&
              sizeof(Summary::Slot) == 9 * sizeof(float));

}  // namespace

Smoothing::Smoothing(Clock own_clock, std::size_t steps_ahead, bool proportional)
    : clock(std::move(own_clock)),
      horizon(steps_ahead),
      is_proportional(proportional),
      errors_kept(kept_for(std::max(2.0 * static_cast<double>(horizon), 24.0))),
      period(std::ceil((clock.last + 1) / past_periods)) {
  constexpr double shortest = 0.7;
  const double longest = std::max(clock.last / 4, 8.0);
  for (std::size_t i = 0; i < half_lives; ++i) {
    half_life[i] =
        shortest * math::pow(longest / shortest, static_cast<double>(i) / (half_lives - 1));
    kept[i] = kept_for(half_life[i]);
  }
  double cycle = fewest_steps_in_a_period;
  for (const Season& season : clock.seasons) {
    constexpr double lasting_cycles = 5;
    constexpr double recent_cycles = 1.25;
    const auto slots = static_cast<double>(season.slots);
    OfSeason& own = seasons.emplace_back(OfSeason{.lasting = kept_for(lasting_cycles),
                                                  .recent = kept_for(recent_cycles),
                                                  .rise = kept_for(lasting_cycles * slots),
                                                  .noise = kept_for(lasting_cycles * slots / 2),
                                                  .drift = kept_for(std::max(slots / 4, 1.0)),
                                                  .levels = {}});
    for (std::size_t i = 0; i < half_lives; ++i)
      own.levels[i] = kept_for(half_life[i] / clock.steps_in_a_slot(season));
    cycle = slots * clock.steps_in_a_slot(season);
  }
  period = cycle * std::ceil(period / cycle);
}

void RunningMean::add(double next, double kept, double own_weight) {
  weight = static_cast<float>(weight * kept + own_weight);
  value = static_cast<float>(value + (next - value) * own_weight / weight);
}

void DatedMean::add(double next, double at, double kept, double own_weight) {
  weight = static_cast<float>(weight * kept + own_weight);
  value = static_cast<float>(value + (next - value) * own_weight / weight);
  step = static_cast<float>(step + (at - step) * own_weight / weight);
}

void ErrorSize::add(double error, const Smoothing& smoothing) {
  recent.add(square(error), smoothing.errors_kept);
  lasting.add(square(error), smoothing.kept.back());
}

bool Summary::has_valid_steps() const {
  const auto is_valid = [](float step) {
    return step == std::floor(step) && std::abs(step) <= Clock::farthest_step;
  };
  return is_valid(whole.last_step) && std::ranges::all_of(seasons, is_valid, &OfSeason::visit_end);
}

void Summary::add(const Observation& next, const Smoothing& smoothing) {
  if (whole.steps == 0) {
    whole.first_step = static_cast<float>(next.step);
  } else {
    whole.change.add(next.value - whole.levels[1].value, smoothing);
    whole.mean_errors.add(square(next.value - whole.levels.back().value), smoothing.kept.back());
  }
  const auto gap = static_cast<std::uint64_t>(std::max(next.step - whole.last_step, 0.0));
  for (std::size_t i = 0; i < half_lives; ++i)
    whole.levels[i].add(next.value, next.step, math::whole_power(smoothing.kept[i], gap),
                        next.weight);
  whole.variance_in_a_step.add(next.variance, smoothing.kept.back());
  if (const double period = next.step / smoothing.period; period >= 0 && period < past_periods)
    whole.periods.at(static_cast<std::size_t>(period)).add(next.value, 1);
  for (std::size_t i = 0; i < seasons.size(); ++i) add_to_season(*this, i, next, smoothing);
  if (season_of_anomalies(smoothing.clock) == seasons.size())
    add_anomaly(whole, next.value, smoothing);
  whole.last_step = static_cast<float>(next.step);
  whole.last_value = static_cast<float>(next.value);
  ++whole.steps;
}

void Summary::forget_rows() {
  const bool is_kept = is_known();
  if (!is_kept) whole = {};
  whole.last_value = whole.levels.front().value;
  for (RunningMean& period : whole.periods) {
    if (period.weight < fewest_steps_in_a_period) period = {};
  }
  for (OfSeason& season : seasons) {
    if (!is_kept) season = {};
    if (season.visit_steps > 1) continue;
    season.visit = {};
    season.visit_steps = 0;
  }
  for (Slot& slot : slots) {
    if (!is_kept || slot.shows_a_row()) slot = {};
    if (!slot.has_recent()) slot.recent = slot.lasting;
    slot.last_value = slot.recent.value;
  }
}

void pool_single_visits(std::span<Summary> summaries, const Smoothing& smoothing) {
  constexpr double fewest_series = 5;
  const auto usual_of = [](const Summary& summary) -> double {
    return summary.whole.levels.back().value;
  };
  for (std::size_t place = 0; place < smoothing.clock.all_slots(); ++place) {
    const auto is_single = [&](const Summary& summary) {
      return summary.is_known() && summary.slots[place].shows_a_row();
    };
    double count = 0;
    double values = 0;
    double usual = 0;
    for (const Summary& summary : summaries) {
      if (!is_single(summary)) continue;
      ++count;
      values += summary.slots[place].lasting.value;
      usual += usual_of(summary);
    }
    for (Summary& summary : summaries) {
      if (count < fewest_series || !is_single(summary)) continue;
      Summary::Slot& slot = summary.slots[place];
      slot.lasting.value = static_cast<float>(smoothing.is_proportional && usual > 0
                                                  ? usual_of(summary) * values / usual
                                                  : usual_of(summary) + (values - usual) / count);
      slot.steps = 2;
    }
  }
}

std::vector<float> Summary::packed() const {
  std::vector<float> floats;
  for_each_summary_part(*this, [&](auto part) {
    const std::size_t before = floats.size();
    floats.resize(before + part.size_bytes() / sizeof(float));
    std::ranges::copy(std::as_bytes(part),
                      std::as_writable_bytes(std::span(floats).subspan(before)).begin());
  });
  return floats;
}

void Summary::unpack(std::span<const float> floats) {
  for_each_summary_part(*this, [&](auto part) {
    const std::size_t count = part.size_bytes() / sizeof(float);
    std::ranges::copy(std::as_bytes(floats.first(count)), std::as_writable_bytes(part).begin());
    floats = floats.subspan(count);
  });
}

}  // namespace vnet
