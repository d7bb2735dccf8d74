#include "vnet/data/series/panel.hpp"

#include "vnet/core/math.hpp"
#include "vnet/core/row_list.hpp"

namespace vnet {

void TargetPast::refresh() {
  outlooks.clear();
  for (const Summary& summary : summaries) outlooks.push_back(outlook_for(summary));
  outlooks.push_back(outlook_for(Summary(smoothing.clock)));
}

Outlook TargetPast::outlook_for(const Summary& summary) const {
  if (summary.is_known()) return outlook_of(summary, smoothing);
  return outlook_of_unknown(typical.center,
                            typical.scale / mixture.at(mixture.leads() - 1, lead::spread),
                            smoothing.clock);
}

std::span<const std::size_t> TargetPast::shown_terms() const {
  static constexpr std::array<std::size_t, 4 + Clock::most_seasons> all{0,
                                                                        half_lives / 2,
                                                                        half_lives - 1,
                                                                        trend_term,
                                                                        trend_term + 1,
                                                                        trend_term + 3,
                                                                        trend_term + 5};
  return std::span(all).first(all.size() - Clock::most_seasons + smoothing.seasons.size());
}

void TargetPast::encode(const Outlook& outlook, double step, float* inputs) const {
  const auto write = [&](double value) { *inputs++ = static_cast<float>(value); };
  auto [terms, lead_input, baseline, spread] = mixture.project(outlook, step, smoothing);
  if (smoothing.is_proportional) baseline = std::max(baseline, 0.0);
  for (const std::size_t term : shown_terms()) write(math::asinh(terms[term] / 2));
  for (std::size_t i = 0; i < of_outlook::trait_count; ++i)
    write(outlook.figures[of_outlook::traits + i]);
  write(lead_input);
  write(math::asinh(baseline / spread / 2));
  write(is_logarithmic ? math::log(std::max(baseline, least_mean * spread)) : baseline);
  write(is_logarithmic ? 1 : spread);
}

std::size_t SeriesKey::level_of(double value) const {
  const auto found = std::ranges::lower_bound(levels, whole(value));
  return found != levels.end() && *found == whole(value)
             ? static_cast<std::size_t>(found - levels.begin())
             : levels.size();
}

void Panel::index_series() {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::vector<double>& levels = keys[i].levels;
    levels.clear();
    for (const std::vector<double>& values : series) levels.push_back(keys[i].whole(values[i]));
    std::ranges::sort(levels);
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  }
  std::vector<double> ids;
  for (const std::vector<double>& values : series)
    ids.push_back(id_of([&](std::size_t key) { return values[key]; }));
  order_ = all_rows(series.size());
  std::ranges::stable_sort(order_, {}, [&](std::uint32_t one) { return ids[one]; });
  std::ranges::sort(ids);
  ids_ = std::move(ids);
  for (TargetPast& past : targets) past.summaries.resize(series.size(), Summary(clock()));
}

std::vector<std::size_t> Panel::features() const {
  std::vector<std::size_t> all{time};
  if (finer_time) all.push_back(finer_time->feature);
  for (const SeriesKey& key : keys) all.push_back(key.feature);
  return all;
}

}  // namespace vnet
