#include "vnet/fit/search/candidates.hpp"

#include "vnet/model/metrics/registry.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/model/metrics/scorer.hpp"

namespace vnet {

namespace {

// More rows in all would tell settings apart no better than another seed does.
constexpr std::size_t most_judging_rows = 20'000;

// Of the mean of `count` outputs: those that `sums` adds up, and one more.
void tally_blend(const Array& sums, const Array& one_more, std::size_t count, const Chunk& rows,
                 const Plan& plan, Totals& totals) {
  const Objective& objective = plan.objective();
  const Link link = head_of(plan.members.front(), plan.spec.training.loss).link;
  std::vector<float> outputs(sums.shape(1));
  std::vector<double> prediction(objective.width());
  std::vector<double> observed;
  for (std::size_t i = 0; i < rows.rows.size(); ++i) {
    const float given = rows.data->facts[rows.rows[i]].weight;
    const double weight = std::isnan(given) ? 1 : given;
    if (weight == 0) continue;
    for (std::size_t j = 0; j < outputs.size(); ++j)
      outputs[j] = (sums(i, j) + one_more(i, j)) / static_cast<float>(count);
    objective.predict(outputs, link, prediction);
    observed.clear();
    objective.append_observed(row_of(rows.data->truth, rows.rows[i]), observed);
    totals.rows += weight;
    objective.tally(prediction, observed, plan.threshold, weight, totals);
  }
}

}  // namespace

void Candidates::add(Plan& plan, const Ensemble& ensemble, const Device& device) {
  const std::unique_ptr<Backend> backend = make_backend(device);
  for (std::size_t i = 0; i < plan.members.size(); ++i) {
    const std::size_t fold = fold_of(plan.spec, i);
    const Chunk& all = plan.rows.members[i].validation->sample();
    const Chunk& rows =
        judging_rows_
            .try_emplace(fold, all.data,
                         even_sample(all.rows, most_judging_rows / fold_count(plan.spec)))
            .first->second;
    Sequential& network = plan.members[i];
    Parameters parameters(*backend, network.parameters(), 0);
    const MemberSpec& member = plan.spec.members[i];
    settings_[member.seed.value_or(0)][fold] = {
        member,
        {.state = ensemble.loop(i).state(), .best = network.state_dict()},
        Scorer({&network, 1}, parameters, plan.spec.training.loss, plan.objective())
            .outputs(*rows.data, rows.rows)};
  }
}

// Caruana's ensemble selection: each pick adds the setting that helps most, be it one of the
// earlier picks.
std::map<std::uint64_t, double> Candidates::blend_without(std::size_t fold, const Plan& plan,
                                                          std::size_t picks) const {
  std::map<std::size_t, Array> sums;
  for (const auto& [other, candidate] : settings_.begin()->second) {
    if (other != fold) sums[other] = xt::zeros_like(candidate.outputs);
  }
  std::map<std::uint64_t, double> counts;
  for (std::size_t pick = 1; pick <= picks; ++pick) {
    std::pair best{HUGE_VAL, settings_.begin()->first};
    for (const auto& [setting, candidates] : settings_) {
      Totals totals;
      for (const auto& [other, sum] : sums)
        tally_blend(sum, candidates.at(other).outputs, pick, judging_rows_.at(other), plan, totals);
      const double error =
          traits_of(plan.objective().error_metric()).of_all({plan.objective(), totals, {}});
      if (error < best.first) best = {error, setting};
    }
    ++counts[best.second];
    for (auto& [other, sum] : sums) sum += settings_.at(best.second).at(other).outputs;
  }
  return counts;
}

void Candidates::choose(Plan& plan, std::size_t picks) const {
  std::vector<MemberSpec> members;
  std::vector<std::optional<Snapshot>> finished;
  std::map<std::uint64_t, double> blend;
  for (std::size_t fold = 0; fold < fold_count(plan.spec); ++fold) {
    // The folds without candidates come first, and all have the same blend.
    if (fold == 0 || judging_rows_.contains(fold)) blend = blend_without(fold, plan, picks);
    for (const auto& [setting, weight] : blend) {
      const ByFold& candidates = settings_.at(setting);
      MemberSpec& member = members.emplace_back(candidates.begin()->second.member);
      member.fold = fold;
      member.weight = weight;
      finished.push_back(candidates.contains(fold) ? std::optional(candidates.at(fold).state)
                                                   : std::nullopt);
    }
  }
  plan.set_members(std::move(members));
  plan.finished = std::move(finished);
  plan.is_on_trial = false;
}

}  // namespace vnet
