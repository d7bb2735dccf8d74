#include "vnet/use/predict/row_format.hpp"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/splitter.hpp"
#include "vnet/data/io/csv/writer.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {

RowText as_cell(std::string_view text, RowStyle style) {
  if (style.format == RowStyle::Format::jsonl)
    return {Json(text).dump(-1, ' ', /*ensure_ascii=*/style.escape_controls)};
  const std::string cell = style.escape_controls ? printable(text) : std::string(text);
  if (style.escape_formulas && csv::looks_like_formula(cell))
    return {csv::as_cell('\'' + cell, style.delimiter()), 1};
  return {csv::as_cell(cell, style.delimiter())};
}

void RowFormat::Row::open() { out_->text += format_->leads_[column_++]; }

void RowFormat::Row::close() {
  if (column_ == format_->leads_.size())
    out_->text += format_->style_.format == RowStyle::Format::jsonl ? "}\n" : "\n";
}

void RowFormat::Row::text(std::string_view text) { cell(as_cell(text, format_->style_)); }

void RowFormat::Row::gap() {
  cell({format_->style_.format == RowStyle::Format::jsonl ? "null" : ""});
}

void RowFormat::Row::cell(const RowText& cell) {
  open();
  out_->text += cell.text;
  out_->escaped += cell.escaped;
  close();
}

void RowFormat::Row::number(double value, bool as_float) {
  if (!std::isfinite(value) && format_->style_.format == RowStyle::Format::jsonl)
    return cell({"null"});
  std::array<char, 32> digits{};
  const auto written = as_float && std::abs(value) < 1e38
                           ? std::to_chars(digits.begin(), digits.end(), static_cast<float>(value))
                           : std::to_chars(digits.begin(), digits.end(), value);
  open();
  out_->text.append(digits.begin(), written.ptr);
  close();
}

RowFormat::RowFormat(std::vector<std::string> kept, std::span<const std::string> others,
                     RowStyle style)
    : style_(style), kept_(kept.size()), names_(std::move(kept)) {
  names_.insert(names_.end(), others.begin(), others.end());
  for (const std::string& name : std::span(names_).first(kept_)) {
    if (std::ranges::count(names_, name) == 1) continue;
    throw Error(Failure::usage, "--keep " + quote(name) + " would give two columns of that name",
                "rename the column in the data");
  }
  for (const std::string& name : names_) {
    const bool first = leads_.empty();
    leads_.push_back(style.format != RowStyle::Format::jsonl
                         ? std::string(first ? 0 : 1, style.delimiter())
                         : (first ? "{" : ",") + compact_json(name) + ":");
  }
}

RowText RowFormat::header() const {
  RowText out;
  if (style_.format == RowStyle::Format::jsonl) return out;
  Row row(*this, out);
  for (const std::string& name : names_) row.text(name);
  return out;
}

RowFormat::Row RowFormat::start_row(std::span<const std::string> kept, std::size_t row,
                                    RowText& out) const {
  Row started(*this, out);
  for (const std::string& cell : kept.subspan(row * kept_, kept_)) started.text(cell);
  return started;
}

}  // namespace vnet
