#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "vnet/core/samples.hpp"
#include "vnet/engine/cluster/ranks.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

/// The rows of each step, which follow from the seed and the step alone. An epoch takes the chunks
/// in a random order and the rows of each in a random order; a chunk's last batch may be short.
class Batches {
 public:
  /// This rank's share of a batch.
  struct Batch {
    const Samples& data;
    std::span<const std::uint32_t> rows, upcoming;
    std::size_t size;          ///< On all ranks together.
    std::size_t first_sample;  ///< The position of `rows.front()` in the whole batch.
    std::size_t stride;        ///< The next row stands so many places on, since ranks take turns.
  };

  /// Of a set of rows that is not empty.
  Batches(Feed feed, const TrainingOptions& options);

  [[nodiscard]] const Feed& feed() const { return feed_; }
  /// The rows of the chunk that the last batch came from.
  [[nodiscard]] std::span<const std::uint32_t> rows_at_hand() const { return chunk_.rows; }
  [[nodiscard]] std::size_t batch_size() const { return batch_size_; }
  /// The most rows that this rank has in a batch.
  [[nodiscard]] std::size_t capacity() const;
  [[nodiscard]] std::size_t steps_per_epoch() const { return steps_per_epoch_; }

  /// Allocates nothing if the rows are in memory.
  [[nodiscard]] Batch at(std::uint64_t step);

 private:
  [[nodiscard]] std::size_t steps_in(std::size_t chunk) const;
  void enter(std::uint64_t step);

  Feed feed_;
  bool shuffle_;
  std::uint64_t seed_;

  std::size_t batch_size_;
  std::size_t steps_per_epoch_ = 0;
  RowList chunk_order_;

  std::optional<std::size_t> index_;  // of the chunk at hand
  Feed::Chunk chunk_;
  RowList order_;
  std::uint64_t first_step_ = 0;
  std::uint64_t end_step_ = 0;
};

}  // namespace vnet
