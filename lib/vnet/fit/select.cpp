#include "vnet/fit/select.hpp"

#include <map>

#include "vnet/engine/nn/head.hpp"
#include "vnet/fit/recipe/table_outline.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {
namespace {

// More rows in all would tell settings apart no better than another seed does.
constexpr std::size_t most_judging_rows = 20'000;

// A setting must lower the error by so much to be worth its part in every prediction.
constexpr double price_of_a_setting = 0.002;
// The blend of a small table starts with so many of the best settings.
constexpr std::size_t broad_start = 5;
// A setting whose error is higher than the best one's by this share is not behind by chance.
constexpr double clear_gap = 0.15;

using Counts = std::map<std::uint64_t, double>;  // of the picks, by setting
using ByFold = std::map<std::size_t, SharedFitted>;

class Selector {
 public:
  Selector(const Prepared& prepared, std::span<const SharedFitted> candidates)
      : prepared_(prepared) {
    const std::vector<MemberRows>& folds = prepared.rows.folds;
    for (const SharedFitted& candidate : candidates) {
      const std::size_t fold = candidate->settings.fold.value();
      settings_[candidate->settings.seed.value_or(0)][fold] = candidate;
      if (!judging_.contains(fold))
        judging_[fold] =
            even_sample(all_rows(folds[fold].validation.size()), most_judging_rows / folds.size());
    }
  }

  [[nodiscard]] bool has_candidates_on(std::size_t fold) const { return judging_.contains(fold); }
  [[nodiscard]] const ByFold& candidates_of(std::uint64_t setting) const {
    return settings_.at(setting);
  }

  // Caruana's ensemble selection: each pick adds the setting that helps most, be it one of the
  // earlier picks. It starts from the `start` best ones that lie within the `gap`, and returns how
  // often each is picked.
  [[nodiscard]] Counts blend_without(std::optional<std::size_t> fold, std::size_t start,
                                     std::size_t picks, double gap = clear_gap) const {
    Mixture mixture;
    for (const auto& [other, candidate] : settings_.begin()->second) {
      if (other != fold) mixture.sums[other] = xt::zeros_like(candidate->outputs.value());
    }
    if (start > 0) {
      const Ranking alone = ranked_additions(mixture);
      for (const auto& [error, setting] : std::span(alone).first(std::min(start, alone.size()))) {
        if (error <= (1 + gap) * alone.front().first) add(setting, mixture);
      }
    }
    for (std::size_t pick = 0; pick < picks; ++pick)
      add(ranked_additions(mixture).front().second, mixture);
    return mixture.counts;
  }

 private:
  struct Mixture {
    std::map<std::size_t, Array> sums;  // of the outputs, by fold
    Counts counts;
    std::size_t total = 0;
  };
  using Ranking = std::vector<std::pair<double, std::uint64_t>>;

  void add(std::uint64_t setting, Mixture& mixture) const {
    ++mixture.counts[setting];
    ++mixture.total;
    for (auto& [fold, sum] : mixture.sums) sum += settings_.at(setting).at(fold)->outputs.value();
  }

  // Each setting after the error that it would lead to, the lowest first.
  [[nodiscard]] Ranking ranked_additions(const Mixture& mixture) const {
    const Targets& targets = prepared_.targets();
    Ranking ranking;
    for (const auto& [setting, candidates] : settings_) {
      Totals totals;
      for (const auto& [fold, sum] : mixture.sums)
        tally_mean(fold, sum, candidates.at(fold)->outputs.value(), mixture.total + 1, totals);
      const double error = traits_of(error_metric(targets)).of_all({targets, totals, {}});
      const double price =
          mixture.counts.contains(setting) ? 0 : price_of_a_setting * relative_size(setting);
      ranking.emplace_back(std::isnan(error) ? HUGE_VAL : error + price * std::abs(error), setting);
    }
    std::ranges::sort(ranking);
    return ranking;
  }

  // Its count of weights, over the largest setting's.
  [[nodiscard]] double relative_size(std::uint64_t setting) const {
    const auto size_of = [](const ByFold& candidates) {
      double size = 0;
      for (const auto& [name, tensor] : candidates.begin()->second->weights)
        size += static_cast<double>(tensor.size());
      return size;
    };
    double largest = 0;
    for (const auto& [other, candidates] : settings_)
      largest = std::max(largest, size_of(candidates));
    return size_of(settings_.at(setting)) / largest;
  }

  // Of `count` outputs: those that `sums` adds up, and one more.
  void tally_mean(std::size_t fold, const Array& sums, const Array& one_more, std::size_t count,
                  Totals& totals) const {
    const Targets& targets = prepared_.targets();
    const auto& [data, rows] = prepared_.rows.folds[fold].validation->sample();
    std::vector<float> outputs(sums.shape(1));
    std::vector<double> prediction(targets.width());
    std::vector<double> observed;
    for (const std::uint32_t i : judging_.at(fold)) {
      const float given = data->facts[rows[i]].weight;
      const double weight = std::isnan(given) ? 1 : given;
      if (weight == 0) continue;
      for (std::size_t j = 0; j < outputs.size(); ++j)
        outputs[j] = (sums(i, j) + one_more(i, j)) / static_cast<float>(count);
      to_prediction(targets, outputs, link_of(prepared_.spec.training.loss), prediction);
      observed.clear();
      append_observed(targets, row_of(data->truth, rows[i]), observed);
      totals.rows += weight;
      tally_row(targets, prediction, observed, prepared_.threshold, weight, totals);
    }
  }

  const Prepared& prepared_;
  std::map<std::uint64_t, ByFold> settings_;
  std::map<std::size_t, RowList> judging_;  // places in each fold
};

// The heaviest setting, and some of the others with the weight of them all.
Counts share_of_fold(const Counts& blend, std::size_t fold, std::size_t most) {
  if (blend.size() <= most) return blend;
  const auto heaviest = std::ranges::max_element(blend, {}, &Counts::value_type::second);
  std::vector<std::uint64_t> others;
  double others_weight = 0;
  for (const auto& [setting, count] : blend) {
    if (setting == heaviest->first) continue;
    others.push_back(setting);
    others_weight += count;
  }
  Counts share{*heaviest};
  for (std::size_t i = 0; i < most - 1; ++i)
    share[others[(fold * (most - 1) + i) % others.size()]] =
        others_weight / static_cast<double>(most - 1);
  return share;
}

// One setting, such that each gets a share of the folds that is as large as its share of the picks.
Counts turn_of_fold(const Counts& blend, std::size_t fold, std::size_t folds) {
  std::vector<std::uint64_t> picks;
  for (const auto& [setting, count] : blend)
    picks.insert(picks.end(), static_cast<std::size_t>(count), setting);
  return {{picks[(2 * fold + 1) * picks.size() / (2 * folds)], 1}};
}

}  // namespace

Blend select(const Prepared& prepared, const Spec& spec, std::span<const SharedFitted> candidates,
             BlendSize size) {
  const Selector selector(prepared, candidates);
  std::vector<MemberSpec> members;
  std::vector<SharedFitted> fitted;
  const bool is_noisy = TableOutline::is_small(prepared.rows.train.size()) ||
                        prepared.preprocessing.panel() != nullptr;
  Counts counts;
  for (std::size_t fold = 0; fold < prepared.rows.folds.size(); ++fold) {
    // The folds without candidates come first, and all have the same blend.
    if (fold == 0 || selector.has_candidates_on(fold))
      counts = selector.blend_without(fold, is_noisy ? broad_start : 0, size.picks);
    const Counts own = size.most_on_a_fold == 1
                           ? turn_of_fold(counts, fold, prepared.rows.folds.size())
                           : share_of_fold(counts, fold, size.most_on_a_fold);
    for (const auto& [setting, count] : own) {
      const ByFold& trained = selector.candidates_of(setting);
      MemberSpec& member = members.emplace_back(trained.begin()->second->settings);
      member.fold = fold;
      member.weight = count;
      fitted.push_back(trained.contains(fold) ? trained.at(fold) : nullptr);
    }
  }
  return {with_members(spec, std::move(members)), std::move(fitted)};
}

Blend select_within_fold(const Prepared& prepared, const Spec& spec,
                         std::span<const SharedFitted> candidates, std::size_t picks) {
  const Selector selector(prepared, candidates);
  std::vector<MemberSpec> members;
  std::vector<SharedFitted> fitted;
  for (const auto& [setting, count] : selector.blend_without(std::nullopt, 2, picks, HUGE_VAL)) {
    fitted.push_back(selector.candidates_of(setting).begin()->second);
    members.emplace_back(fitted.back()->settings).weight = count;
  }
  return {with_members(spec, std::move(members)), std::move(fitted)};
}

}  // namespace vnet
