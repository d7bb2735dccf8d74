#pragma once

#include "vnet/use/evaluate/held_out.hpp"

namespace vnet {

/// Rows as a number or a code for each feature, which both a teacher and its student can encode.
using ValueRows = xt::xtensor<double, 2>;

/// The inputs of `count` rows, from the row `first` on.
[[nodiscard]] Array encode_values(const ValueRows& values, std::size_t first, std::size_t count,
                                  const Encoder& encoder);

/// A file's rows, parted into those that the student learns from and those that score it.
struct ShrinkRows {
  ValueRows distilled;
  ValueRows held_out;  ///< These rows have targets and are new to the teacher. There may be none.
  Dataset held_out_targets{};  ///< All that scoring needs of them, apart from their inputs.

  /// The held-out rows in the encoding of the teacher or of the student.
  [[nodiscard]] Rows held_out_for(const ModelData& model) const;
};

/// Reads the file once. It needs no targets, and none are read unless it `holds_out` rows.
[[nodiscard]] ShrinkRows read_for_shrinking(const HeldOut& file, const ModelData& teacher,
                                            bool holds_out, std::size_t threads, Notes& notes);

}  // namespace vnet
