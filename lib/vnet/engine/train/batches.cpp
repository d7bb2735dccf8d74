#include "vnet/engine/train/batches.hpp"

#include <numeric>

#include "vnet/core/random.hpp"

namespace vnet {

Batches::Batches(Feed feed, const TrainingOptions& options)
    : feed_(std::move(feed)),
      shuffle_(options.shuffle),
      seed_(options.seed),
      batch_size_(std::min(options.batch_size, std::ranges::max(feed_.chunk_sizes))),
      chunk_order_(feed_.chunk_sizes.size()) {
  for (std::size_t chunk = 0; chunk < feed_.chunk_sizes.size(); ++chunk)
    steps_per_epoch_ += steps_in(chunk);
}

std::size_t Batches::capacity() const { return (batch_size_ - 1) / feed_.ranks->size() + 1; }

std::size_t Batches::steps_in(std::size_t chunk) const {
  return (feed_.chunk_sizes[chunk] + batch_size_ - 1) / batch_size_;
}

void Batches::enter(std::uint64_t step) {
  const std::uint64_t epoch = step / steps_per_epoch_;
  std::uint64_t seed = derive_seed(seed_, SeedUse::shuffle, epoch);
  std::iota(chunk_order_.begin(), chunk_order_.end(), 0);
  if (shuffle_) Random(seed).shuffle(chunk_order_);

  auto next = chunk_order_.begin();
  for (end_step_ = epoch * steps_per_epoch_; end_step_ <= step; ++next) {
    first_step_ = end_step_;
    end_step_ += steps_in(*next);
  }
  const std::size_t index = *(next - 1);
  if (index_ != index) {
    chunk_ = {};  // so that two are never in memory
    chunk_ = feed_.load(index);
    index_ = index;
  }
  if (next != chunk_order_.end()) feed_.prefetch(*next);

  const Ranks& ranks = *feed_.ranks;
  if (feed_.chunk_sizes.size() > 1 || ranks.size() > 1)
    seed = derive_seed(seed, SeedUse::shuffle, index * ranks.size() + ranks.rank());
  order_ = chunk_.rows;
  if (shuffle_) Random(seed).shuffle(order_);
}

Batches::Batch Batches::at(std::uint64_t step) {
  if (step < first_step_ || step >= end_step_) enter(step);
  const Ranks& ranks = *feed_.ranks;
  const std::size_t rows = feed_.chunk_sizes[index_.value_or(0)];
  const std::size_t first = (step - first_step_) * batch_size_;
  const auto own = [&](std::size_t batches) {
    return ranks.share().owned_below(std::min(first + batches * batch_size_, rows));
  };
  const std::span<const std::uint32_t> order = order_;
  return {*chunk_.data,
          order.subspan(own(0), own(1) - own(0)),
          order.subspan(own(1), own(2) - own(1)),
          std::min(batch_size_, rows - first),
          own(0) * ranks.size() + ranks.rank() - first,
          ranks.size()};
}

}  // namespace vnet
