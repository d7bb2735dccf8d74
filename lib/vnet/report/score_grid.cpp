#include "vnet/report/score_grid.hpp"

#include "vnet/metrics/registry.hpp"
#include "vnet/report/markup.hpp"

namespace vnet {

std::vector<std::vector<std::string>> score_grid(const Scores& scores) {
  std::vector<std::vector<std::string>> grid{{"metric"}};
  for (const auto& [full_name, value] : scores) {
    const ScoreName name(full_name);
    const std::string head = name.prefix.empty() ? "value"
                             : name.prefix == "val_"
                                 ? "validation"
                                 : name.prefix.substr(0, name.prefix.size() - 1);
    if (grid.front().back() != head) grid.front().push_back(head);
    auto row = std::ranges::find(grid, name.base, [](const auto& cells) { return cells.front(); });
    if (row == grid.end()) row = grid.insert(row, {name.base});
    row->push_back(figure(value));
  }
  return grid;
}

}  // namespace vnet
