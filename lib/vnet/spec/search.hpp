#pragma once

#include <string>
#include <vector>

#include "vnet/spec/json.hpp"

namespace vnet {

class Random;

/// One entry of a config's `search`: a value that `vnet tune` draws afresh for each trial.
struct SearchAxis {
  std::string paths;                   ///< As in `--set`. Several, joined by commas, share a draw.
  std::vector<std::string> choices{};  ///< As JSON texts. If there are none, it is a range.
  double low = 0;
  double high = 0;
  bool logarithmic = false;
  bool whole = false;

  [[nodiscard]] std::vector<std::string> each_path() const;
  [[nodiscard]] Json draw(Random& random) const;
};

using Search = std::vector<SearchAxis>;

/// From a `search` section that has been through `conform`.
[[nodiscard]] Search read_search(const Json& json);
[[nodiscard]] Json write_search(const Search& search);

}  // namespace vnet
