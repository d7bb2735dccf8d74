#include "vnet/data/targets/positive.hpp"

#include <algorithm>
#include <array>

#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {

std::size_t evident_positive(const Targets& targets, const Truth& truth) {
  const std::vector<std::string>& classes = targets.classes;
  const std::optional<double> first = plain_number(classes[0]);
  const std::optional<double> second = plain_number(classes[1]);
  if (first && second) return *first > *second ? 0 : 1;

  const auto says_yes = [&](std::size_t index) {
    constexpr std::array<std::string_view, 2> words{"true", "yes"};
    const std::string own = ascii_lower(classes[index]);
    const std::string other = ascii_lower(classes[1 - index]);
    return std::ranges::count(words, own) > 0 || (own == "y" && other == "n") ||
           (own == "t" && other == "f");
  };
  if (says_yes(0) != says_yes(1)) return says_yes(0) ? 0 : 1;

  RowList rows = all_rows(truth.shape(0));
  std::erase_if(rows, [&](std::uint32_t row) { return !has_targets(truth, row); });
  const std::vector<std::size_t> counts = count_strata(targets, truth, rows);
  const std::size_t rarer = counts[0] < counts[1] ? 0 : 1;
  return 3 * counts[rarer] < rows.size() ? rarer : targets.positive;
}

}  // namespace vnet
