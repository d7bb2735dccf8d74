#include "vnet/data/targets/objective.hpp"

#include <fmt/format.h>

#include <numeric>

#include "vnet/core/array.hpp"
#include "vnet/core/error.hpp"
#include "vnet/data/targets/regression.hpp"

namespace vnet {

Array Objective::encode(const Truth& truth) const {
  Array encoded = Array::from_shape(truth.shape());
  std::ranges::transform(truth.storage(), encoded.data(),
                         [](double value) { return static_cast<float>(value); });
  return encoded;
}

std::vector<std::size_t> Objective::count_strata(const Truth& truth, const RowList& rows) const {
  std::vector<std::size_t> counts(strata());
  for (const std::uint32_t row : rows) ++counts[stratum_of(row_of(truth, row))];
  return counts;
}

double Objective::additive(std::span<const float> outputs, Link link, std::size_t index) const {
  std::vector<double> logits(outputs.begin(), outputs.end());
  if (link == Link::none) {  // a network that was fitted to give the probabilities themselves
    logits.resize(width());
    predict(outputs, link, logits);
    for (double& value : logits) {
      const double p = std::clamp(value, 1e-7, 1 - 1e-7);
      value = std::log(strata() > 1 ? p : p / (1 - p));
    }
  }
  if (logits.size() < width()) return index == 1 ? logits[0] : -logits[0];
  if (strata() == 1) return logits[index];
  if (positive()) return logits[index] - logits[1 - index];
  return logits[index] -
         std::accumulate(logits.begin(), logits.end(), 0.0) / static_cast<double>(logits.size());
}

std::string Objective::additive_unit(const std::string& name) const {
  return (strata() > 2 ? "centred logit of " : "log odds of ") + name;
}

void Objective::check_threshold_applies(const std::string& place) const {
  if (has_threshold()) return;
  throw Error(
      Failure::usage,
      fmt::format("{} is for two classes, but this {}", place,
                  strata() > 1 ? "target has " + std::to_string(strata()) : "is a " + name()),
      "leave it out");
}

void Objective::append_observed(Values truth, std::vector<double>& observed) const {
  observed.insert(observed.end(), truth.begin(), truth.end());
}

std::size_t Objective::append_choices(Values prediction, std::vector<double>& outcomes) const {
  outcomes.insert(outcomes.end(), prediction.begin(), prediction.end());
  return prediction.size();
}

void Objective::require_width(std::size_t outputs, const std::string& reason,
                              std::string_view other_remedy) const {
  if (outputs == width()) return;
  throw Error(Failure::usage,
              fmt::format("layers ends with {}, but {}", counted(outputs, "output"), reason),
              fmt::format("give the last DenseLayer or Linear {}{}", counted(width(), "output"),
                          other_remedy));
}

SharedObjective make_objective(Targets targets) {
  if (targets.form == TargetForm::values) return make_regression(std::move(targets));
  return make_classification(std::move(targets));
}

}  // namespace vnet
