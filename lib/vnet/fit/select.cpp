#include "vnet/fit/select.hpp"

#include <map>

#include "vnet/engine/nn/head.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/metrics/tally.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {
namespace {

// More rows in all would tell settings apart no better than another seed does.
constexpr std::size_t most_judging_rows = 20'000;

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
  // earlier picks. Returns how often each is picked.
  [[nodiscard]] std::map<std::uint64_t, double> blend_without(std::size_t fold,
                                                              std::size_t picks) const {
    std::map<std::size_t, Array> sums;
    for (const auto& [other, candidate] : settings_.begin()->second) {
      if (other != fold) sums[other] = xt::zeros_like(candidate->outputs.value());
    }
    const Targets& targets = prepared_.targets();
    std::map<std::uint64_t, double> counts;
    for (std::size_t pick = 1; pick <= picks; ++pick) {
      std::pair best{HUGE_VAL, settings_.begin()->first};
      for (const auto& [setting, candidates] : settings_) {
        Totals totals;
        for (const auto& [other, sum] : sums)
          tally_mean(other, sum, candidates.at(other)->outputs.value(), pick, totals);
        const double error = traits_of(error_metric(targets)).of_all({targets, totals, {}});
        if (error < best.first) best = {error, setting};
      }
      ++counts[best.second];
      for (auto& [other, sum] : sums) sum += settings_.at(best.second).at(other)->outputs.value();
    }
    return counts;
  }

 private:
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

}  // namespace

Blend select(const Prepared& prepared, const Spec& spec, std::span<const SharedFitted> candidates,
             std::size_t picks) {
  const Selector selector(prepared, candidates);
  std::vector<MemberSpec> members;
  std::vector<SharedFitted> fitted;
  std::map<std::uint64_t, double> counts;
  for (std::size_t fold = 0; fold < prepared.rows.folds.size(); ++fold) {
    // The folds without candidates come first, and all have the same blend.
    if (fold == 0 || selector.has_candidates_on(fold)) counts = selector.blend_without(fold, picks);
    for (const auto& [setting, count] : counts) {
      const ByFold& trained = selector.candidates_of(setting);
      MemberSpec& member = members.emplace_back(trained.begin()->second->settings);
      member.fold = fold;
      member.weight = count;
      fitted.push_back(trained.contains(fold) ? trained.at(fold) : nullptr);
    }
  }
  return {with_members(spec, std::move(members)), std::move(fitted)};
}

}  // namespace vnet
