#pragma once

#include <array>
#include <cstddef>

#include "vnet/engine/compute/cuda/kernels/shapes.hpp"

// A block of threads computes one tile of a product. The tiles are small, so that a product of 256
// by 256 keeps 128 processors busy, and each warp takes its own share of the terms.
namespace vnet::cuda::tile {

inline constexpr unsigned rows = 32;
inline constexpr unsigned columns = 16;
inline constexpr unsigned threads = rows * columns;
inline constexpr unsigned warps = threads / Warp::lanes;
inline constexpr unsigned stage_terms = 128;

/// A stage holds so many lines, term by term. The padding spreads a warp's stores over all banks.
template <unsigned count>
using Stage = std::array<std::array<float, count + 4>, stage_terms>;

union alignas(16) SharedMemory {
  struct {
    Stage<rows> left;
    Stage<columns> right;
  } stages;
  std::array<std::array<float, threads>, warps> sums_by_warp;
};

/// Takes a tile's lines to shared memory, a stage at a time. A thread has every so many terms of
/// one line, and holds them in registers, so that the next stage loads while this one is
/// multiplied.
template <unsigned count>
class Stager {
 public:
  /// Neighbouring threads read neighbouring floats in either layout.
  VNET_ON_DEVICE Stager(const Lines& all, std::size_t first_line, std::size_t end_line,
                        std::size_t terms, unsigned thread)
      : line_(all.term_step == 1 ? thread / 8 % count : thread % count),
        term_(all.term_step == 1 ? thread / (8 * count) * 8 + thread % 8 : thread / count),
        terms_left_(
            first_line + line_ < end_line ? static_cast<int>(terms) - static_cast<int>(term_) : 0),
        step_(spacing * all.term_step),
        next_((first_line + line_) * all.line_step + term_ * all.term_step),
        data_(all.data) {}

  VNET_ON_DEVICE void load() {
    for (float& value : held_) {
      value = terms_left_ <= 0 ? 0 : data_ == nullptr ? 1 : data_[next_];
      terms_left_ -= spacing;
      next_ += step_;
    }
  }

  VNET_ON_DEVICE void store(Stage<count>& stage) const {
    for (unsigned i = 0; i < held_.size(); ++i) stage[term_ + i * spacing][line_] = held_[i];
  }

 private:
  static constexpr int spacing = threads / count;

  unsigned line_, term_;
  int terms_left_;
  std::size_t step_, next_;
  const float* data_;
  std::array<float, stage_terms / spacing> held_{};
};

[[nodiscard]] constexpr std::size_t pieces(std::size_t count, std::size_t each) {
  return (count + each - 1) / each;
}

[[nodiscard]] constexpr std::size_t count_in(const PerProduct& product) {
  return pieces(product.rows, rows) * pieces(product.columns, columns);
}

/// One thread's part in the tile `index`. `barrier` waits for all threads of the block.
template <class Work, class Barrier>
VNET_ON_DEVICE void run(const Work& work, std::size_t index, unsigned thread, SharedMemory& shared,
                        const Barrier& barrier) {
  const std::size_t first_row = index % pieces(work.rows, rows) * rows;
  const std::size_t first_column = index / pieces(work.rows, rows) * columns;
  constexpr unsigned lanes = Warp::lanes;
  const unsigned warp = thread / lanes;
  // Each thread of a warp sums a square of four by four.
  const unsigned top = thread % (rows / 4) * 4;
  const unsigned side = thread % lanes / (rows / 4) * 4;
  std::array<float, 16> sums{};

  Stager<rows> left(work.left, first_row, work.rows, work.terms, thread);
  Stager<columns> right(work.right, first_column, work.columns, work.terms, thread);
  left.load();
  right.load();
  for (auto stages = static_cast<unsigned>(pieces(work.terms, stage_terms)); stages > 0; --stages) {
    left.store(shared.stages.left);
    right.store(shared.stages.right);
    barrier();
    left.load();
    right.load();
    for (unsigned step = 0; step < stage_terms / warps; ++step) {
      const float* const a = &shared.stages.left[step * warps + warp][top];
      const float* const b = &shared.stages.right[step * warps + warp][side];
      for (unsigned i = 0; i < sums.size(); ++i) sums[i] += a[i % 4] * b[i / 4];
    }
    barrier();
  }

  for (unsigned i = 0; i < sums.size(); ++i)
    shared.sums_by_warp[warp][(side + i / 4) * rows + top + i % 4] = sums[i];
  barrier();
  float value = 0;
  for (const auto& own : shared.sums_by_warp) value += own[thread];
  const std::size_t row = first_row + thread % rows;
  const std::size_t column = first_column + thread / rows;
  if (row < work.rows && column < work.columns) work(row, column, value);
}

}  // namespace vnet::cuda::tile
