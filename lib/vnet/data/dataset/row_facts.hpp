#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "vnet/data/table/table.hpp"

namespace vnet {

/// Rows that may depend on each other are in the same one of so many clusters, and intervals count
/// clusters.
inline constexpr std::size_t cluster_count = 256;

/// What scoring knows about a row beyond its inputs and targets.
struct RowFacts {
  std::uint64_t fingerprint = 0;
  std::uint32_t number = 0;                                ///< In its file, from 0.
  float weight = std::numeric_limits<float>::quiet_NaN();  ///< NaN if the file has no weights.
  std::uint32_t cluster = 0;
  /// 1 if the weights that training started from may have trained on it. As wide as leaves no
  /// padding to hash.
  std::uint32_t is_inherited = 0;
};

inline constexpr int fingerprint_bits = 48;

/// The same for all spellings of a category, and 0 for a missing one. One for each text.
[[nodiscard]] std::vector<std::uint64_t> hash_texts(const Column& column, bool case_sensitive);

/// A row's fingerprint is a hash of its features' parsed values, so it depends neither on the row's
/// place nor on the file's format. Rows that share one are duplicates.
[[nodiscard]] std::vector<RowFacts> facts_of(const Table& table, bool case_sensitive,
                                             std::size_t threads);

/// Gives the rows their numbers, and clusters that follow from those alone.
void number_rows(std::span<RowFacts> rows, std::size_t first);

}  // namespace vnet
