#include "vnet/data/series/replay.hpp"

#include "vnet/core/parallel.hpp"

namespace vnet {
namespace {

// The rows come in the order of their steps.
std::vector<Observation> observations_of(const SeriesRows& all, std::size_t target,
                                         const RowList& rows) {
  std::vector<Observation> observations;
  double count = 0;
  for (const std::uint32_t row : rows) {
    const double value = all.values[target][row];
    const double weight = all.weights[row];
    if (!std::isfinite(value) || weight <= 0) continue;
    if (observations.empty() || observations.back().step != all.steps[row]) {
      observations.push_back({all.steps[row], value, weight, 0});
      count = 1;
      continue;
    }
    // This is Welford's update. A step has the mean weight of its rows.
    Observation& own = observations.back();
    const double share = weight / (own.weight * count + weight);
    const double apart = value - own.value;
    own.value += share * apart;
    own.variance = (1 - share) * (own.variance + share * apart * apart);
    own.weight += (weight - own.weight) / ++count;
  }
  return observations;
}

}  // namespace

std::vector<RowList> SeriesRows::by_series(const RowList& rows, std::size_t count) const {
  std::vector<RowList> lists(count);
  for (const std::uint32_t row : rows) {
    if (series[row] < count && !std::isnan(steps[row])) lists[series[row]].push_back(row);
  }
  for (RowList& own : lists)
    std::ranges::stable_sort(own, {}, [this](std::uint32_t row) { return steps[row]; });
  return lists;
}

std::vector<Summary> replay(const Panel& panel, std::size_t target, const SeriesRows& rows,
                            const RowList& observed, std::span<const Question> questions,
                            const Answer& answer, std::size_t threads) {
  const TargetPast& past = panel.targets[target];
  std::vector<Summary> summaries = past.summaries;
  summaries.emplace_back(panel.clock());  // This one answers for all unknown series.
  std::vector<RowList> own_rows = rows.by_series(observed, panel.series.size());
  own_rows.emplace_back();
  std::vector<RowList> asked(summaries.size());
  for (std::uint32_t i = 0; i < questions.size(); ++i)
    asked[rows.series[questions[i].row]].push_back(i);

  parallel_for(threads, summaries.size(), [&](std::size_t series, std::size_t) {
    Summary& summary = summaries[series];
    const std::vector<Observation> observations = observations_of(rows, target, own_rows[series]);
    auto next = observations.begin();
    std::optional<Outlook> outlook;
    const auto take_in_until = [&](double origin) {
      for (; next != observations.end() && next->step <= origin; ++next) {
        if (summary.ends_before(next->step)) summary.add(*next, past.smoothing);
        outlook.reset();
      }
    };
    std::ranges::stable_sort(asked[series], {},
                             [&](std::uint32_t i) { return questions[i].origin; });
    for (const std::uint32_t i : asked[series]) {
      take_in_until(questions[i].origin);
      if (!outlook) outlook = past.outlook_for(summary);
      answer(i, *outlook);
    }
    take_in_until(HUGE_VAL);
  });
  summaries.pop_back();
  return summaries;
}

}  // namespace vnet
