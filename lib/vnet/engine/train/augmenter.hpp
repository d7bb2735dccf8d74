#pragma once

#include <cstdint>

#include "vnet/core/samples.hpp"
#include "vnet/engine/train/batches.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// The shape that the samples state, or else that of a square. Refuses samples that have neither,
/// or that are too small for the shift.
[[nodiscard]] ImageShape shape_to_augment(const Samples& samples, const Augmentation& augmentation);

/// Copies a batch with its images moved, or some cells swapped. Each sample's change follows from
/// the seed, the step and its place in the batch, so no back end, thread or resumed run alters it.
class Augmenter {
 public:
  Augmenter(const TrainingOptions& options, const Feed& feed, std::size_t capacity);

  /// Swapped cells come from the `donors`. The result is valid until the next call. This allocates
  /// nothing.
  [[nodiscard]] Batches::Batch vary(const Batches::Batch& batch,
                                    std::span<const std::uint32_t> donors, std::uint64_t step);

 private:
  void swap_cells(const auto& from, std::span<const std::uint32_t> donors, std::uint64_t seed,
                  auto* row) const;

  Augmentation augmentation_;
  std::uint64_t seed_;
  ImageShape shape_;
  std::vector<Feed::Cell> cells_;
  Samples copies_;
  RowList rows_;
};

}  // namespace vnet
