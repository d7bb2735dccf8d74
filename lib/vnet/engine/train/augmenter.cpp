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
void move_image(const Value* from, Value* to, ImageShape shape, ImageMove move) {
  const auto height = static_cast<std::ptrdiff_t>(shape.height);
  const auto channels = static_cast<std::ptrdiff_t>(shape.channels);
  const auto length = static_cast<std::ptrdiff_t>(shape.width) * channels;
  const std::ptrdiff_t left_gap = std::max<std::ptrdiff_t>(move.right, 0) * channels;
  const std::ptrdiff_t right_gap = std::max<std::ptrdiff_t>(-move.right, 0) * channels;
  for (std::ptrdiff_t y = 0; y < height; ++y, to += length) {
    const Value* const line =
        from + std::clamp<std::ptrdiff_t>(y - move.down, 0, height - 1) * length;
    std::copy(line + right_gap, line + length - left_gap, to + left_gap);
    for (std::ptrdiff_t i = left_gap; i-- > 0;) to[i] = to[i + channels];
    for (std::ptrdiff_t i = length - right_gap; i < length; ++i) to[i] = to[i - channels];
    if (!move.is_mirrored) continue;
    std::reverse(to, to + length);
    for (std::ptrdiff_t i = 0; channels > 1 && i < length; i += channels)
      std::reverse(to + i, to + i + channels);
  }
}

}  // namespace

ImageShape shape_to_augment(const Samples& samples, const Augmentation& augmentation) {
  const auto side = static_cast<std::size_t>(std::lround(std::sqrt(samples.width())));
  const ImageShape shape = samples.image.values() > 0 ? samples.image : ImageShape{side, side};
  if (shape.values() != samples.width())
    throw Error(
        Failure::usage,
        fmt::format("train.augment is for images, but {} make no whole one",
                    counted(samples.width(), "input")),
        "give it IDX images or the pixels of a square and no other column, or leave it out");
  if (augmentation.shift >= std::min(shape.height, shape.width))
    throw Error(Failure::usage,
                fmt::format("train.augment.shift is {}, but the images are only {} by {}",
                            augmentation.shift, shape.height, shape.width),
                "shift by a pixel or two");
  return shape;
}

Augmenter::Augmenter(const TrainingOptions& options, const Samples& example, std::size_t capacity)
    : augmentation_(options.augment),
      seed_(options.seed),
      shape_(shape_to_augment(example, options.augment)),
      rows_(all_rows(capacity)) {
  if (example.pixels)
    copies_.pixels = std::make_shared<Pixels>(Pixels::from_shape({capacity, example.width()}));
  copies_.divisor = example.divisor;
  copies_.inputs.resize({capacity, example.inputs.shape(1)});
  copies_.targets.resize({capacity, example.targets.shape(1)});
  copies_.weights.resize({capacity, example.weights.shape(1)});
}

Batches::Batch Augmenter::vary(const Batches::Batch& batch, std::uint64_t step) {
  const Samples& data = batch.data;
  const std::uint64_t seed = derive_seed(seed_, SeedUse::augmentation, step);
  for (std::size_t i = 0; i < batch.rows.size(); ++i) {
    const std::size_t row = batch.rows[i];
    const ImageMove move = move_from(
        derive_seed(seed, SeedUse::sample, batch.first_sample + i * batch.stride), augmentation_);
    if (data.pixels) {
      move_image(&(*data.pixels)(row, 0), &(*copies_.pixels)(i, 0), shape_, move);
    } else {
      move_image(&data.inputs(row, 0), &copies_.inputs(i, 0), shape_, move);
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
