#include "vnet/data/features/marks.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "vnet/data/features/blocks.hpp"

namespace vnet {

std::vector<std::string> fit_marks(const Column& column, const RowList& rows, bool flags_all) {
  if (column.text_marks.empty()) return {};
  std::map<std::string_view, std::size_t> of_gaps;
  std::map<std::string_view, std::size_t> of_values;
  std::vector<std::size_t> uses(column.text_marks.size());
  for (const std::uint32_t row : rows) {
    if (const Cell cell = column.cells[row]; cell.is_text()) ++uses[cell.index()];
  }
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] > 0)
      (column.is_present_text(i) ? of_values : of_gaps)[column.text_marks[i]] += uses[i];
  }

  struct Candidate {
    bool has_unit;
    std::size_t rows;
    std::string_view mark;
  };
  std::vector<Candidate> candidates;
  for (const auto& [mark, count] : of_values) {
    const bool has_unit = mark.size() > (is_bound(mark) ? 1 : 0);
    if (has_unit || (flags_all && !mark.empty())) candidates.push_back({has_unit, count, mark});
  }
  // The flag for gaps tells a lone kind of gap already.
  for (const auto& [mark, count] : of_gaps) {
    if (flags_all && !mark.empty() && count > 1 && of_gaps.size() > 1)
      candidates.push_back({false, count, mark});
  }
  std::ranges::stable_sort(candidates, std::greater{},
                           [](const Candidate& one) { return std::pair(one.has_unit, one.rows); });
  candidates.resize(std::min(candidates.size(), block::Marks::most));
  std::vector<std::string> marks;
  for (const Candidate& candidate : candidates) marks.emplace_back(candidate.mark);
  std::ranges::sort(marks);
  return marks;
}

}  // namespace vnet
