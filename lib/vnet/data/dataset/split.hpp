#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

// All ways of splitting rows share these types. Every list of rows is in file order.

struct Splitting {
  const Table& table;
  const Truth& truth;
  const Targets& targets;
  const DataSpec& data;
  std::uint64_t seed;
};

/// One round of a cross-validation, whose fold takes the place of the test rows.
struct Fold {
  std::size_t index, count;
};

/// A part says where a row goes. Training rows are in `first_training` or, in an ensemble, in it
/// plus their fold.
namespace part {
inline constexpr std::size_t test = 0;
inline constexpr std::size_t validation = 1;
inline constexpr std::size_t first_training = 2;
inline constexpr std::size_t unused = SIZE_MAX;

[[nodiscard]] constexpr bool trains(std::size_t part) {
  return part >= first_training && part != unused;
}
}  // namespace part

struct Split {
  RowList train, validation, test;

  void add(std::uint32_t row, std::size_t to) {
    if (to != part::unused)
      (to == part::test ? test : to == part::validation ? validation : train).push_back(row);
  }
};

/// Gets the blocks of a file in their order, once they are encoded, and returns the part that each
/// row goes to.
using BlockStep = std::function<std::vector<std::size_t>(const Table& table, Dataset& rows)>;

/// Each row's time. A row without one counts as the earliest, so it only trains.
[[nodiscard]] std::vector<double> times_to_split_by(const Table& table);

[[nodiscard]] RowList without(const RowList& rows, const RowList& unwanted);

[[nodiscard]] Error too_few_for_share(const Splitting& splitting, std::size_t rows, double share,
                                      std::string_view key);

/// Names the `setting` that asks for the folds, and its `remedy`.
[[nodiscard]] Error too_few_for_folds(const Splitting& splitting, std::size_t rows,
                                      std::size_t folds, const std::string& setting,
                                      const std::string& remedy);

}  // namespace vnet
