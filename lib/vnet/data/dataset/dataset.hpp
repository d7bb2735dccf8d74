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

/// Encoded samples, with the raw targets and the facts that scoring needs.
struct Dataset : Samples {
  Truth truth;
  std::vector<RowFacts> facts;  ///< This is empty where nothing is scored.
  /// Target encodings must not leak a fold's targets to the member that is scored on it. So this
  /// holds those inputs once for each fold, computed without that fold.
  Array member_inputs;
  /// In a series, a row has each kind of naive forecast for each target, or NaN. Else it is empty.
  Truth naive;

  /// Writes a row's `width()` inputs, also if they are kept as pixels.
  void read_inputs(std::size_t row, float* to) const;

  /// Makes a dataset of the same columns, with room for `count` rows.
  [[nodiscard]] Dataset with_rows(std::size_t count) const;
  /// A record is a row as one run of bytes: its inputs, targets, truth, weight and facts.
  [[nodiscard]] std::size_t record_bytes() const;
  void read_record(std::size_t row, std::byte* to) const;
  void write_record(std::size_t row, const std::byte* from);
};

/// A row's exposure in units of a typical row's, if that `input` is its logarithm. Else it is 1.
[[nodiscard]] float exposure_of(const Dataset& data, std::size_t row,
                                std::optional<std::size_t> input);

/// Encodes the features of a typed table, and leaves out its targets.
[[nodiscard]] Dataset encode_inputs(const Table& table, const Encoder& encoder,
                                    std::size_t threads);

/// What the loss compares the outputs with, from the truth and the inputs of these rows.
[[nodiscard]] Array encode_targets_of(const Dataset& data, const Preprocessing& preprocessing);

/// Encodes the features and the targets. A target may be missing.
[[nodiscard]] Dataset encode_rows(const Table& table, Truth truth, const Encoder& encoder,
                                  std::size_t threads);
[[nodiscard]] Dataset encode_rows(const Table& table, const Encoder& encoder, std::size_t threads);

}  // namespace vnet
