#include "vnet/objective/objective.hpp"

#include <fmt/format.h>

#include "vnet/core/array.hpp"
#include "vnet/core/error.hpp"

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
