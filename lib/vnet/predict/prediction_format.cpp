#include "vnet/predict/prediction_format.hpp"

#include <nlohmann/json.hpp>

#include <charconv>

#include "vnet/core/error.hpp"
#include "vnet/io/csv/writer.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

using Format = PredictionStyle::Format;

}  // namespace

PredictionFormat::PredictionFormat(const Objective& objective, std::vector<std::string> kept,
                                   const PredictionStyle& style)
    : objective_(&objective), style_(style), kept_(kept.size()), names_(std::move(kept)) {
  const Targets& targets = objective.targets();
  if (targets.picks_one_class() || targets.columns.size() == 1) {
    names_.emplace_back("prediction");
  } else {
    for (const Target& target : targets.columns) names_.push_back("prediction_" + target.name);
  }
  if (style.probabilities && targets.form == TargetForm::values) {
    throw Error(Failure::usage,
                "--probabilities is for a classifier, but this model is a regression",
                "leave it out");
  }
  for (const std::string& label : targets.classes) {
    if (style.probabilities) names_.push_back("p_" + label);
    const bool is_number =
        targets.form == TargetForm::label && targets.columns.front().kind == ColumnKind::number;
    labels_.push_back({is_number ? label : ""});
    if (!is_number) append_text(label, labels_.back());
  }
  for (const std::string& name : std::span(names_).first(kept_)) {
    if (std::ranges::count(names_, name) == 1) continue;
    throw Error(Failure::usage, "--keep " + quote(name) + " would give two columns of that name",
                "rename the column in the data");
  }
  for (const std::string& name : names_) {
    const bool first = leads_.empty();
    leads_.push_back(style.format == Format::csv ? std::string(first ? "" : ",")
                                                 : (first ? "{" : ",") + compact_json(name) + ":");
  }
}

void PredictionFormat::append_text(std::string_view text, PredictionText& out) const {
  if (style_.format == Format::jsonl) {
    out.text += Json(text).dump(-1, ' ', /*ensure_ascii=*/style_.escape_controls);
    return;
  }
  std::string cell = style_.escape_controls ? printable(text) : std::string(text);
  if (style_.escape_formulas && csv::looks_like_formula(cell)) {
    cell.insert(0, 1, '\'');
    ++out.escaped;
  }
  out.text += csv::as_cell(cell);
}

void PredictionFormat::append_number(double value, bool as_float, std::string& out) const {
  if (!std::isfinite(value) && style_.format == Format::jsonl) {
    out += "null";
    return;
  }
  std::array<char, 32> digits{};
  const auto written = as_float && std::abs(value) < 1e38
                           ? std::to_chars(digits.begin(), digits.end(), static_cast<float>(value))
                           : std::to_chars(digits.begin(), digits.end(), value);
  out.append(digits.begin(), written.ptr);
}

PredictionText PredictionFormat::header() const {
  PredictionText out;
  if (style_.format == Format::jsonl) return out;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    out.text += leads_[i];
    append_text(names_[i], out);
  }
  out.text += '\n';
  return out;
}

void PredictionFormat::append_rows(const Predictions& predictions,
                                   std::span<const std::string> kept, PredictionText& out) const {
  const Targets& targets = objective_->targets();
  for (std::size_t row = 0; row < predictions.shape(0); ++row) {
    const std::span values(&predictions(row, 0), predictions.shape(1));
    auto lead = leads_.begin();
    for (const std::string& cell : kept.subspan(row * kept_, kept_)) {
      out.text += *lead++;
      append_text(cell, out);
    }
    const std::optional<std::size_t> decided = objective_->decide(values, style_.threshold);
    if (decided) {
      const PredictionText& label = labels_[*decided];
      out.text.append(*lead++).append(label.text);
      out.escaped += label.escaped;
    }
    for (std::size_t i = 0; i < values.size() && !decided; ++i) {
      out.text += *lead++;
      if (targets.form == TargetForm::values) {
        append_number(values[i], targets.columns[i].scaling.suits_floats(), out.text);
      } else {
        out.text += values[i] >= style_.threshold ? '1' : '0';
      }
    }
    for (std::size_t i = 0; i < values.size() && style_.probabilities; ++i) {
      out.text += *lead++;
      append_number(values[i], true, out.text);
    }
    out.text += style_.format == Format::jsonl ? "}\n" : "\n";
  }
}

}  // namespace vnet
