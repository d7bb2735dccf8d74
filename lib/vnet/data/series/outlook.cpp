#include "vnet/data/series/outlook.hpp"

#include <limits>

#include "vnet/core/math.hpp"

namespace vnet {
namespace {

using ByHalfLife = std::array<double, half_lives>;

// A season's effects, in the values' own scale.
struct SeasonEffects {
  std::vector<double> lasting, recent;
  double mean = 0;  // This is the level at which they hold.
};

// The mean of each known slot, less the trend and the mean over the slots.
SeasonEffects centered_slots(std::span<const Summary::Slot> slots, const Summary::OfSeason& season,
                             bool is_proportional) {
  SeasonEffects effects{std::vector<double>(slots.size()), std::vector<double>(slots.size())};
  const auto known = static_cast<double>(std::ranges::count_if(slots, &Summary::Slot::is_known));
  if (known < 2 || season.noise.weight == 0) return effects;
  const double slope = season.lag.value > 0 ? season.rise.value / season.lag.value : 0;
  const auto center = [&](std::vector<double>& values, const auto& mean_of) {
    double level = 0;
    double step = 0;
    for (const Summary::Slot& slot : slots) {
      level += slot.is_known() ? mean_of(slot).value / known : 0;
      step += slot.is_known() ? mean_of(slot).step / known : 0;
    }
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const DatedMean mean = mean_of(slots[i]);
      if (slots[i].is_known()) values[i] = mean.value - level - slope * (mean.step - step);
      if (is_proportional)
        values[i] = std::clamp(values[i], -std::abs(level), known * std::abs(level));
    }
    return level;
  };
  effects.mean = center(effects.lasting, [](const Summary::Slot& slot) { return slot.lasting; });
  const double recent_mean = center(effects.recent, [](const Summary::Slot& slot) {
    return slot.has_recent() ? slot.recent : slot.lasting;
  });
  const double factor = is_proportional && recent_mean > 0 ? effects.mean / recent_mean : 1;
  for (std::size_t i = 0; i < slots.size(); ++i)
    effects.recent[i] = factor * effects.recent[i] - effects.lasting[i];
  return effects;
}

// Shrinks the effects by the share of their spread that noise would give, as James and Stein do.
void shrink_effects(std::vector<double>& effects, std::span<const Summary::Slot> slots,
                    double noise, double kept) {
  double by_chance = 0;
  double found = 0;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].is_known()) by_chance += noise / std::min<double>(slots[i].visits, 2 / (1 - kept));
    found += effects[i] * effects[i];
  }
  by_chance *= 1 - 1 / static_cast<double>(slots.size());
  for (double& effect : effects) effect *= found > by_chance ? 1 - by_chance / found : 0;
}

// What a running mean holds of a season, if the last step was in the slot `last`.
double share_in_level(std::span<const double> effects, std::span<const Summary::Slot> slots,
                      std::size_t last, double kept) {
  constexpr double negligible = 1e-3;
  double sum = 0;
  double weights = 0;
  double weight = 1;
  for (std::size_t back = 0; back < slots.size() && weight > negligible; ++back) {
    const std::size_t i = back <= last ? last - back : last + slots.size() - back;
    sum += weight * effects[i];
    weights += slots[i].is_known() ? weight : 0;
    weight *= kept;
  }
  return weights > 0 ? sum / weights : 0;
}

std::vector<SeasonEffects> effects_of(const Summary& summary, const Smoothing& smoothing) {
  const Clock& clock = smoothing.clock;
  std::vector<SeasonEffects> all;
  for (std::size_t k = 0; k < clock.seasons.size(); ++k) {
    const auto slots =
        std::span(summary.slots).subspan(clock.first_slot(k), clock.seasons[k].slots);
    SeasonEffects own = centered_slots(slots, summary.seasons[k], smoothing.is_proportional);
    // The hours of the week hold those of the day, which must not count twice.
    if (k > 0 && !clock.seasons[k].goes_by_week && slots.size() % all.back().lasting.size() == 0) {
      const SeasonEffects& inner = all.back();
      const double factor = smoothing.is_proportional && inner.mean > 0 ? own.mean / inner.mean : 1;
      for (std::size_t i = 0; i < slots.size(); ++i) {
        if (slots[i].is_known()) own.lasting[i] -= factor * inner.lasting[i % inner.lasting.size()];
      }
    }
    shrink_effects(own.lasting, slots, summary.seasons[k].noise.value,
                   smoothing.seasons[k].lasting);
    all.push_back(std::move(own));
  }
  return all;
}

ByHalfLife levels_without_seasons(const Summary& summary, std::span<const SeasonEffects> effects,
                                  const Smoothing& smoothing) {
  const Clock& clock = smoothing.clock;
  ByHalfLife levels{};
  for (std::size_t i = 0; i < half_lives; ++i) {
    double sum = 0;
    double factor = 1;
    for (std::size_t k = 0; k < effects.size(); ++k) {
      const std::size_t first = clock.first_slot(k);
      const double share = share_in_level(
          effects[k].lasting, std::span(summary.slots).subspan(first, clock.seasons[k].slots),
          clock.place_of(k, summary.whole.last_step) - first, smoothing.seasons[k].levels[i]);
      sum += share;
      if (effects[k].mean > 0) factor *= std::max(1 + share / effects[k].mean, 0.0);
    }
    // A day on which a shop is closed says nothing, so a slower level then stands in.
    constexpr double prior = 0.02;
    const double value = summary.whole.levels[i].value;
    levels[i] =
        smoothing.is_proportional
            ? (value + prior * summary.whole.levels[half_lives / 2].value) / (factor + prior)
            : value - sum;
  }
  return levels;
}

// A trend is steady as far as the levels of all half-lives agree on it. One jump, or a random walk,
// gives slopes of different sizes.
double steady_slope(const Summary::Whole& whole, const ByHalfLife& levels) {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (std::size_t i = 1; i + 2 < half_lives; ++i) {
    const double apart = whole.levels[i].step - whole.levels[i + 2].step;
    const double slope = apart > 0 ? (levels[i] - levels[i + 2]) / apart : 0;
    lowest = std::min(lowest, slope);
    highest = std::max(highest, slope);
  }
  if (lowest * highest <= 0) return 0;
  const auto [least, most] = lowest > 0 ? std::pair(lowest, highest) : std::pair(highest, lowest);
  return least * std::sqrt(least / most) * (1 - Summary::fewest_steps / whole.steps);
}

// Each half-life counts by the likelihood of its recent errors.
double likeliest_level(const Summary::Whole& whole, const ByHalfLife& levels) {
  constexpr float most_evidence = 20;
  constexpr double tiny = 1e-30;
  const auto& misses = whole.anomaly_misses;
  if (misses.front().weight == 0) return levels[2];
  const double least = std::ranges::min(misses, {}, &RunningMean::value).value;
  double sum = 0;
  double weights = 0;
  for (std::size_t i = 0; i < half_lives; ++i) {
    const double weight = math::whole_power(
        (least + tiny) / (misses[i].value + tiny),
        static_cast<std::uint64_t>(std::clamp(misses[i].weight, 0.0F, most_evidence)));
    sum += weight * levels[i];
    weights += weight;
  }
  return sum / weights;
}

double usual_change(const Summary::Whole& whole, double level) {
  // The values have a spread of about 1, and a float has seven digits.
  constexpr double least = 1e-6;
  constexpr double least_share = 0.003;
  double variance = whole.change.variance();
  if (whole.anomaly_change.lasting.weight >= Summary::fewest_steps / 2)
    variance = std::min(variance, whole.anomaly_change.variance());
  return std::max(
      {std::sqrt(variance + whole.variance_in_a_step.value), least, least_share * std::abs(level)});
}

// A period that has not ended holds only a part of a season, so the present level stands for it.
void add_periods(Outlook& outlook, const Summary::Whole& whole, const Smoothing& smoothing) {
  constexpr double nearly_whole = 0.95;  // Two years of days fall just short of two mean years.
  double departure = 0;
  for (std::size_t i = past_periods; i-- > 0;) {
    if (whole.periods[i].weight >= fewest_steps_in_a_period &&
        (static_cast<double>(i) + nearly_whole) * smoothing.period <= whole.last_step + 1)
      departure = whole.periods[i].value - outlook.figures[of_outlook::level];
    outlook.figures[of_outlook::periods + i] = departure;
  }
}

void add_naive(Outlook& outlook, const Summary& summary, const Clock& clock) {
  const Summary::Whole& whole = summary.whole;
  float least = whole.mean_errors.value;
  outlook.last_value = whole.last_value;
  outlook.naive = {whole.levels.back().value};
  for (std::size_t k = 0; k < summary.seasons.size(); ++k) {
    const RunningMean& errors = summary.seasons[k].naive_errors;
    if (errors.weight < Summary::fewest_steps / 2 || errors.value >= least) continue;
    least = errors.value;
    outlook.naive_season = k;
  }
  if (!outlook.naive_season) return;
  const std::size_t k = *outlook.naive_season;
  outlook.naive.clear();
  for (const Summary::Slot& slot :
       std::span(summary.slots).subspan(clock.first_slot(k), clock.seasons[k].slots))
    outlook.naive.push_back(slot.visits > 0 ? slot.last_value : whole.last_value);
}

}  // namespace

std::array<double, naive_kinds> Outlook::naive_at(double step, const Clock& clock) const {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (!is_known() || !(step > figures[of_outlook::origin])) return {none, none};
  return {last_value, naive[naive_season ? static_cast<std::size_t>(
                                               clock.slot_of(clock.seasons[*naive_season], step))
                                         : 0]};
}

Outlook outlook_of(const Summary& summary, const Smoothing& smoothing) {
  const Summary::Whole& whole = summary.whole;
  const std::vector<SeasonEffects> effects = effects_of(summary, smoothing);
  ByHalfLife levels = levels_without_seasons(summary, effects, smoothing);
  const double slope = steady_slope(whole, levels);
  for (std::size_t i = 0; i < half_lives; ++i)
    levels[i] += slope * (whole.last_step - whole.levels[i].step);
  const double level =
      std::max(likeliest_level(whole, levels), smoothing.is_proportional ? 0 : -HUGE_VAL);
  const double unit = usual_change(whole, level);

  // An age without a bound would let a network tell the training rows by their time.
  constexpr double greatest_age = 50;
  Outlook outlook{{whole.last_step, level, unit,
                   smoothing.is_proportional ? 1 / std::max(level, unit) : 0, slope / unit, 1,
                   std::min(whole.steps / greatest_age, 1.0), math::log(unit) / 4}};
  for (std::size_t i = 0; i < half_lives; ++i)
    outlook.figures[of_outlook::departures + i] = (levels[i] - level) / unit;
  add_periods(outlook, whole, smoothing);
  outlook.effects.reserve(2 * summary.slots.size());
  for (const auto& [lasting, recent, mean] : effects) {
    const double factor = (smoothing.is_proportional && mean > 0 ? level / mean : 1) / unit;
    for (std::size_t i = 0; i < lasting.size(); ++i)
      outlook.effects.insert(outlook.effects.end(), {static_cast<float>(factor * lasting[i]),
                                                     static_cast<float>(factor * recent[i])});
  }
  add_naive(outlook, summary, smoothing.clock);
  return outlook;
}

Outlook outlook_of_unknown(double level, double unit, const Clock& clock) {
  return {{-8 * Clock::farthest_step, level, unit}, std::vector<float>(2 * clock.all_slots())};
}

}  // namespace vnet
