#include "vnet/use/predict/prediction_format.hpp"

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/model/objective/prediction.hpp"

namespace vnet {

PredictionFormat::PredictionFormat(const Targets& targets, const PredictionStyle& style)
    : targets_(&targets), style_(style) {
  if (targets.picks_one_class() || targets.columns.size() == 1) {
    names_.push_back(targets.reconstructs ? targets.columns.front().name : "prediction");
  } else {
    for (const Target& target : targets.columns) names_.push_back("prediction_" + target.name);
  }
  const std::vector<std::string> outputs = targets.output_names();
  std::ranges::copy(std::span(outputs).subspan(targets.point_width()), std::back_inserter(names_));
  if (style.probabilities && targets.form == TargetForm::values)
    throw Error(Failure::usage,
                "--probabilities is for a classifier, but this model is a " + targets.task_name(),
                "leave it out");
  for (const std::string& label : targets.classes) {
    if (style.probabilities) names_.push_back("p_" + label);
    const LabelType type = targets.label_type();
    const bool is_literal =
        type == LabelType::boolean ? label == ascii_lower(label) : type != LabelType::string;
    labels_.push_back(is_literal ? RowText{label} : as_cell(label, style.rows));
  }
}

bool PredictionFormat::suits_floats(std::size_t output) const {
  const std::vector<Target>& columns = targets_->columns;
  return columns[std::min(output, columns.size() - 1)].scaling.suits_floats();
}

void PredictionFormat::append(std::span<const double> prediction, RowFormat::Row& row) const {
  const std::optional<std::size_t> decided = decide(*targets_, prediction, style_.threshold);
  if (decided) row.cell(labels_[*decided]);
  for (std::size_t i = 0; i < prediction.size() && !decided; ++i) {
    if (targets_->form == TargetForm::values) {
      row.number(prediction[i], suits_floats(i));
    } else {
      row.cell({reaches(prediction[i], style_.threshold) ? "1" : "0"});
    }
  }
  for (std::size_t i = 0; i < prediction.size() && style_.probabilities; ++i)
    row.number(prediction[i], true);
}

std::vector<std::string> PredictionFormat::interval_names() const {
  std::vector<std::string> names;
  for (const Target& target : targets_->columns) {
    const std::string suffix = targets_->point_width() > 1 ? "_" + target.name : "";
    names.insert(names.end(), {"lower" + suffix, "upper" + suffix});
  }
  return names;
}

void PredictionFormat::append(std::span<const Interval> intervals, RowFormat::Row& row) const {
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    row.number(intervals[i].low, suits_floats(i));
    row.number(intervals[i].high, suits_floats(i));
  }
}

}  // namespace vnet
