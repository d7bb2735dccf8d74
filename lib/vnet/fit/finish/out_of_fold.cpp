#include "vnet/fit/finish/out_of_fold.hpp"

#include "vnet/spec/members.hpp"

namespace vnet {

OutOfFold::OutOfFold(Plan& plan, const Device& device)
    : plan_(&plan),
      backend_(make_backend(device)),
      parameters_(*backend_, parameters_of(plan.members), 0) {}

void OutOfFold::for_each_fold(const std::function<void(const Rows&, Scorer&)>& visit) {
  const Spec& spec = plan_->spec;
  for (std::size_t fold = 0; fold < fold_count(spec); ++fold) {
    std::vector<double> weights = member_weights(spec);
    const Rows* rows = nullptr;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (fold_of(spec, i) == fold) {
        rows = &plan_->rows.members[i].validation;
      } else {
        weights[i] = 0;
      }
    }
    if (rows == nullptr) continue;
    Scorer scorer(plan_->members, parameters_, spec.training.loss, plan_->objective(),
                  std::move(weights));
    visit(*rows, scorer);
  }
}

Evaluation OutOfFold::evaluate(double threshold, const Naive* naive) {
  Evaluation evaluation(plan_->objective(), threshold, {.naive = naive});
  for_each_fold([&](const Rows& rows, Scorer& scorer) { scorer.score(rows, evaluation); });
  return evaluation;
}

}  // namespace vnet
