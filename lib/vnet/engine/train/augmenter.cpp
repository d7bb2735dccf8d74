#include "vnet/engine/train/augmenter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vnet/core/error.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

struct ImageMove {
  std::ptrdiff_t down, right;
  bool is_mirrored;
};

ImageMove move_from(std::uint64_t draw, const Augmentation& augmentation) {
  const std::uint64_t places = 2 * augmentation.shift + 1;
  const auto offset = [&](std::uint64_t bits) {
    return static_cast<std::ptrdiff_t>(bits % places - augmentation.shift);
  };
  return {offset(draw), offset(draw / places), augmentation.flip && draw >> 63 != 0};
}

// The pixels at the edge fill what a shift uncovers, which suits any background and any scale.
template <class Value>
void shift_image(const Value* from, Value* to, ImageShape shape, ImageMove move) {
  const auto channels = static_cast<std::ptrdiff_t>(shape.channels);
  const auto line = static_cast<std::ptrdiff_t>(shape.width) * channels;
  const auto size = static_cast<std::ptrdiff_t>(shape.values());
  const auto gap = [](std::ptrdiff_t step) { return std::max<std::ptrdiff_t>(step, 0); };
  const std::ptrdiff_t top = gap(move.down) * line, bottom = size - gap(-move.down) * line;
  const std::ptrdiff_t left = gap(move.right) * channels,
                       right = line - gap(-move.right) * channels;
  // One copy moves all lines. What wraps around from one into the next is then written over.
  std::copy_n(from + gap(-move.down) * line + (line - right), bottom - top - left - (line - right),
              to + top + left);
  for (Value* start = to + top; start < to + bottom; start += line) {
    for (std::ptrdiff_t i = left; i-- > 0;) start[i] = start[i + channels];
    for (std::ptrdiff_t i = right; i < line; ++i) start[i] = start[i - channels];
  }
  for (std::ptrdiff_t i = top; i > 0; i -= line) std::copy_n(to + top, line, to + i - line);
  for (std::ptrdiff_t i = bottom; i < size; i += line)
    std::copy_n(to + bottom - line, line, to + i);
}

template <class Value>
void move_image(const Value* from, Value* to, ImageShape shape, ImageMove move) {
  shift_image(from, to, shape, move);
  if (!move.is_mirrored) return;
  const auto reverse_each = [&](std::size_t length) {
    for (Value* start = to; start < to + shape.values(); start += length)
      std::reverse(start, start + length);
  };
  reverse_each(shape.width * shape.channels);
  if (shape.channels > 1) reverse_each(shape.channels);
}

// Shuffled rows defeat the hardware's prefetcher.
void prefetch_image(const Pixels& pixels, std::size_t row) {
  constexpr std::size_t cache_line = 64;
  for (std::size_t i = 0; i < pixels.shape(1); i += cache_line) __builtin_prefetch(&pixels(row, i));
}

}  // namespace

ImageShape shape_to_augment(const Samples& samples, const Augmentation& augmentation) {
  const auto side = static_cast<std::size_t>(std::lround(std::sqrt(samples.width())));
  const ImageShape shape = samples.image.values() > 0 ? samples.image : ImageShape{side, side};
  if (shape.values() != samples.width())
    throw Error(
        Failure::usage,
        fmt::format(
            "the shift and the flip of train.augment are for images, but {} make no whole one",
            counted(samples.width(), "input")),
        "give it IDX images or the pixels of a square and no other column, or leave it out");
  if (augmentation.shift >= std::min(shape.height, shape.width))
    throw Error(Failure::usage,
                fmt::format("train.augment.shift is {}, but the images are only {} by {}",
                            augmentation.shift, shape.height, shape.width),
                "shift by a pixel or two");
  return shape;
}

Augmenter::Augmenter(const TrainingOptions& options, const Feed& feed, std::size_t capacity)
    : augmentation_(options.augment),
      seed_(options.seed),
      // A table's row is an image of one line, which never moves.
      shape_(options.augment.moves_images() ? shape_to_augment(*feed.example, options.augment)
                                            : ImageShape{1, feed.example->width()}),
      cells_(feed.cells),
      rows_(all_rows(capacity)) {
  const Samples& example = *feed.example;
  for (std::size_t i = 0; feed.cells.empty() && i < example.width(); ++i) cells_.push_back({i, 1});
  if (example.pixels)
    copies_.pixels = std::make_shared<Pixels>(Pixels::from_shape({capacity, example.width()}));
  copies_.divisor = example.divisor;
  copies_.inputs.resize({capacity, example.inputs.shape(1)});
  copies_.targets.resize({capacity, example.targets.shape(1)});
  copies_.weights.resize({capacity, example.weights.shape(1)});
}

void Augmenter::swap_cells(const auto& from, std::span<const std::uint32_t> donors,
                           std::uint64_t seed, auto* row) const {
  const auto bound = static_cast<std::uint64_t>(augmentation_.swap * 0x1p32);
  for (std::size_t i = 0; bound > 0 && i < cells_.size(); ++i) {
    // The low half of a draw decides, and the high half picks the donor.
    const std::uint64_t draw = derive_seed(seed, SeedUse::augmentation, i);
    if ((draw & 0xffff'ffff) >= bound) continue;
    const std::uint32_t donor = donors[(draw >> 32) * donors.size() >> 32];
    std::copy_n(&from(donor, cells_[i].first), cells_[i].width, row + cells_[i].first);
  }
}

Batches::Batch Augmenter::vary(const Batches::Batch& batch, std::span<const std::uint32_t> donors,
                               std::uint64_t step) {
  const Samples& data = batch.data;
  const std::uint64_t seed = derive_seed(seed_, SeedUse::augmentation, step);
  for (std::size_t i = 0; i < batch.rows.size(); ++i) {
    const std::size_t row = batch.rows[i];
    const std::uint64_t draw =
        derive_seed(seed, SeedUse::sample, batch.first_sample + i * batch.stride);
    const ImageMove move = move_from(draw, augmentation_);
    if (data.pixels) {
      if (i + 2 < batch.rows.size()) prefetch_image(*data.pixels, batch.rows[i + 2]);
      move_image(&(*data.pixels)(row, 0), &(*copies_.pixels)(i, 0), shape_, move);
      swap_cells(*data.pixels, donors, draw, &(*copies_.pixels)(i, 0));
    } else {
      move_image(&data.inputs(row, 0), &copies_.inputs(i, 0), shape_, move);
      swap_cells(data.inputs, donors, draw, &copies_.inputs(i, 0));
    }
    for (const auto part : {&Samples::targets, &Samples::weights}) {
      const std::size_t width = (data.*part).shape(1);
      std::copy_n((data.*part).data() + row * width, width, (copies_.*part).data() + i * width);
    }
  }
  return {
      copies_,     std::span(rows_).first(batch.rows.size()), {}, batch.size, batch.first_sample,
      batch.stride};
}

}  // namespace vnet
