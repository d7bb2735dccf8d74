#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet {

/// What a trial changes: paths as in `search`, each with its value as a JSON text.
using TrialValues = std::vector<std::pair<std::string, std::string>>;

/// For a config without `search`: a space around its own values, over the parts that it has.
[[nodiscard]] Search built_in_search(const Spec& spec);

/// They follow from the seed and the index. The first trial changes nothing, so that tuning never
/// ends behind where it began.
[[nodiscard]] TrialValues draw_trial(const Search& search, std::uint64_t seed, std::size_t index);

[[nodiscard]] Config with_values(Config config, const TrialValues& values);

/// Refuses a `search` whose first draw, put into the resolved spec, gives no valid config.
void check_search(const Spec& spec);

/// `optimizer.learning_rate=0.01 train.batch_size=64`
[[nodiscard]] std::string values_text(const TrialValues& values);

}  // namespace vnet
