#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vnet/data/targets/targets.hpp"

namespace vnet {

// Which values of a prediction a question about the model is about. `name` is that of `--class`.

/// The one that all rows have explained; nothing if each has its predicted class.
[[nodiscard]] std::optional<std::size_t> explained_output(const Targets& targets,
                                                          const std::optional<std::string>& name);

/// The outputs whose derivatives are wanted: the one named, or else the positive class or every
/// target. Refuses several classes without a name.
[[nodiscard]] std::vector<std::size_t> differentiated_outputs(
    const Targets& targets, const std::optional<std::string>& name);

/// What stands before a column's name in the name of its derivative.
[[nodiscard]] std::string derivative_prefix(const Targets& targets, std::size_t output);

}  // namespace vnet
