#pragma once

#include <cstddef>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/preprocessing.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// The most common categories of a column get an input each, and the next ones share one.
inline constexpr std::size_t most_categories = 100;
inline constexpr std::size_t most_rare_categories = 10'000;

/// Looks at no row but those given.
[[nodiscard]] std::vector<Feature> fit_features(const Table& table, const RowList& rows,
                                                const Scale& scale, bool case_sensitive,
                                                std::size_t threads, Notes& notes);

}  // namespace vnet
