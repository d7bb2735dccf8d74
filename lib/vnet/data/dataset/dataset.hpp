#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/samples.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// Samples, with what scoring must know about them.
struct Dataset : Samples {
  Truth truth;
  std::vector<RowFacts> facts;  ///< Empty where nothing is scored.
  /// For each group of cross-fitting in turn: the inputs that depend on the target, for a member
  /// that is judged on that group.
  Array member_inputs;

  /// Writes a row's `width()` inputs, also if they are kept as pixels.
  void read_inputs(std::size_t row, float* to) const;

  /// The same columns, with room for other rows.
  [[nodiscard]] Dataset with_rows(std::size_t count) const;
  /// A row as one run of bytes: its inputs, targets, truth, weight and facts.
  [[nodiscard]] std::size_t record_bytes() const;
  void read_record(std::size_t row, std::byte* to) const;
  void write_record(std::size_t row, const std::byte* from);
};

/// The inputs of a typed table, without targets.
[[nodiscard]] Dataset encode_inputs(const Table& table, const Encoder& encoder,
                                    std::size_t threads);

/// With the targets, which may be missing.
[[nodiscard]] Dataset encode_rows(const Table& table, Truth truth, const Encoder& encoder,
                                  std::size_t threads);
[[nodiscard]] Dataset encode_rows(const Table& table, const Encoder& encoder, std::size_t threads);

}  // namespace vnet
