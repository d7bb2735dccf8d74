#pragma once

#include <cstdint>

#include "vnet/data/dataset.hpp"
#include "vnet/data/preprocessing.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

struct Split {
  RowList train, validation, test;
};

/// Draws the shares of `data.test` and `data.validation` from `rows`, as `data.split` says. The
/// test rows do not depend on the validation share, and no row depends on a feature's value.
[[nodiscard]] Split split_rows(const Table& table, const Truth& truth, const Targets& targets,
                               const RowList& rows, const DataSpec& data, std::uint64_t seed);

}  // namespace vnet
