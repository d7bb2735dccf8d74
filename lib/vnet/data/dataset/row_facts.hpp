#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "vnet/data/table/table.hpp"

namespace vnet {

/// Rows that may depend on each other share one of so many clusters. Confidence intervals treat
/// clusters, and not rows, as independent.
inline constexpr std::size_t cluster_count = 256;

/// What scoring knows about a row beyond its inputs and targets.
struct RowFacts {
  std::uint64_t fingerprint = 0;
  std::uint32_t number = 0;                                ///< A file's first row is 0.
  float weight = std::numeric_limits<float>::quiet_NaN();  ///< NaN means no weights.
  std::uint32_t cluster = 0;
  /// This is 1 if the model of `init_from` may have trained on the row. It is no bool, because the
  /// struct is hashed and must have no padding.
  std::uint32_t is_inherited = 0;
};

inline constexpr int fingerprint_bits = 48;

/// Gives a hash for each distinct text of the column. All spellings of a category share one, and a
/// missing value gets 0.
[[nodiscard]] std::vector<std::uint64_t> hash_texts(const Column& column, bool case_sensitive);

/// A row's fingerprint is a hash of its features' parsed values, so it depends neither on the row's
/// position nor on the file's format. Rows that share one are duplicates.
[[nodiscard]] std::vector<RowFacts> facts_of(const Table& table, bool case_sensitive,
                                             std::size_t threads);

/// Gives the rows their numbers, and clusters that follow from those alone.
void number_rows(std::span<RowFacts> rows, std::size_t first);

}  // namespace vnet
