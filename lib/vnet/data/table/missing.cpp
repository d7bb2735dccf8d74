#include "vnet/data/table/missing.hpp"

#include <algorithm>
#include <cmath>

#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

// A column of floats holds -99.9 as -99.90000153. What 99999999 rounds to may be a true amount.
std::optional<double> as_a_float_holds(double marker) {
  const bool is_exact_integer = marker == std::trunc(marker) && std::abs(marker) < 0x1p53;
  const auto rounded = static_cast<float>(marker);
  if (is_exact_integer || rounded == marker || !std::isnormal(rounded)) return std::nullopt;
  return rounded;
}

}  // namespace

bool is_default_missing(std::string_view cell) {
  return std::ranges::any_of(default_missing_markers, [cell](std::string_view marker) {
    return marker.size() == cell.size() && ascii_lower(marker) == ascii_lower(cell);
  });
}

MissingMarkers::MissingMarkers(const std::vector<std::string>* given, std::vector<std::string> kept)
    : kept_(std::move(kept)) {
  if (given == nullptr) return;
  std::vector<std::string>& texts = texts_.emplace();
  for (const std::string& marker : *given) {
    texts.push_back(case_folded(trim(marker)));
    const std::optional<double> number = plain_number(texts.back());
    if (!number) continue;
    numbers_.push_back(*number);
    if (const auto stored = as_a_float_holds(*number)) numbers_.push_back(*stored);
  }
}

bool MissingMarkers::marks(std::string_view cell) const {
  if (!texts_) return is_default_missing(cell) && std::ranges::count(kept_, ascii_lower(cell)) == 0;
  return cell.empty() || std::ranges::count(*texts_, case_folded(cell)) > 0 ||
         std::ranges::count(numbers_, plain_number(cell)) > 0;
}

void mark_missing(Column& column, const CellRules& rules) {
  const MissingMarkers markers(rules, column);
  column.cells.blank_out(markers.numbers());
  const Dictionary& texts = column.cells.texts();
  column.text_values.resize(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i)
    column.text_values[i] = markers.marks(texts[i]) ? missing_value : 0;
}

}  // namespace vnet
