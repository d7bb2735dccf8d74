// The one matrix product: result(row, column) = sum over k of left(row, k) * right(k, column).
// `right` is loaded as vectors and `left` is broadcast, so it may be stored either way round.

enum class Left : std::uint8_t {
  as_stored,   // (row, k)
  transposed,  // (k, row)
};

// Two multiply-add units with a latency of four need over eight sums in flight. Six rows by two
// vectors fill AVX2's 16 registers, with the operands; six by four fill the 32 of the others.
constexpr std::size_t tile_rows = 6;
constexpr std::size_t tile_vectors = lanes == 8 ? 2 : 4;
constexpr std::size_t tile_columns = tile_vectors * lanes;

// The panels of `right` that are reused for every row of `left`. They outgrow a small L2 cache, but
// stream well from L3, and fewer bands mean fewer passes over `left`.
constexpr std::size_t cached_bytes = std::size_t{1} << 20;

// A sum whose operands outgrow the L1 cache goes in stages that fill half of it, so that the second
// and third tile of a strip find them there. A tile of several panels has no stage that small which
// would repay loading its sums again.
constexpr std::size_t stage_depth = 128;
constexpr bool goes_in_stages(std::size_t depth) {
  return tile_columns == panel && depth > 2 * stage_depth;
}

struct Tile {
  const float* left;
  const float* right;
  const float* bias;  // one for each row, or null
  float* result;
  std::size_t depth, left_stride, right_stride, result_stride;
  bool resumes;  // goes on from the sums in `result`, so that a sum in stages has the same bytes
};

template <Left layout, std::size_t rows, std::size_t vectors>
HWY_NOINLINE void multiply_tile(const Tile& tile) {
  constexpr std::size_t row_step = layout == Left::as_stored ? panel : 1;
  constexpr std::size_t depth_step = layout == Left::as_stored ? 1 : panel;
  const std::size_t right_step = lanes == panel ? tile.right_stride : lanes;
  const std::size_t result_step = lanes == panel ? tile.result_stride : lanes;

  Value sums[rows][vectors];  // NOLINT(*-avoid-c-arrays): only these stay in registers
#pragma GCC unroll 24
  for (std::size_t i = 0; i < rows * vectors; ++i) sums[i / vectors][i % vectors] = splat(0);
  if (tile.resumes) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < rows * vectors; ++i)
      sums[i / vectors][i % vectors] =
          load(tile.result + i / vectors * panel + i % vectors * result_step);
  }

  const float* left = tile.left;
  const float* right = tile.right;
  const auto advance = [&](std::size_t steps) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < steps; ++k, left += depth_step, right += panel) {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < rows * vectors; ++i) {
        Value& sum = sums[i / vectors][i % vectors];
        sum = fma(splat(left[i / vectors * row_step]), load(right + i % vectors * right_step), sum);
      }
    }
  };
  for (std::size_t k = panel; k <= tile.depth; k += panel) {
    advance(panel);
    if constexpr (layout == Left::as_stored) left += tile.left_stride - panel;
  }
  advance(tile.depth % panel);

  float* const result = tile.result;
  const float* const bias = tile.bias;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < rows * vectors; ++i) {
    const Value sum = sums[i / vectors][i % vectors];
    store(bias != nullptr ? sum + splat(bias[i / vectors]) : sum,
          result + i / vectors * panel + i % vectors * result_step);
  }
}

/// Picks the instance of multiply_tile for a size that is known only at run time.
template <Left layout, std::size_t rows = tile_rows, std::size_t vectors = tile_vectors>
HWY_INLINE void multiply_tile_of(std::size_t wanted_rows, std::size_t wanted_vectors,
                                 const Tile& tile) {
  if constexpr (vectors > 1) {
    if (wanted_vectors < vectors) {
      return multiply_tile_of<layout, rows, vectors - 1>(wanted_rows, wanted_vectors, tile);
    }
  }
  if constexpr (rows > 1) {
    if (wanted_rows < rows)
      return multiply_tile_of<layout, rows - 1, vectors>(wanted_rows, vectors, tile);
  }
  multiply_tile<layout, rows, vectors>(tile);
}

/// Tiles of nearly equal height: 16 rows go as 6, 5 and 5, which all keep the units busy.
template <Left layout>
HWY_INLINE void multiply_rows(std::size_t rows, std::size_t vectors, Tile tile) {
  for (std::size_t remaining = rows; remaining > 0;) {
    const std::size_t height = remaining > 2 * tile_rows ? divide_up(remaining, 3)
                               : remaining > tile_rows   ? divide_up(remaining, 2)
                                                         : remaining;
    multiply_tile_of<layout>(height, vectors, tile);
    tile.left += layout == Left::as_stored ? height * panel : height;
    tile.result += height * panel;
    if (tile.bias != nullptr) tile.bias += height;
    remaining -= height;
  }
}

struct Product {
  Matrix left;
  Matrix right;      // its rows are the depth of the sum, and its columns the result's
  std::size_t rows;  // of the result
  Matrix result{};   // if empty, each block exists only while `finish` looks at it
  Matrix bias{};
  // So that a thread updates the weights that it reads going forward.
  bool split_by_columns = false;
  std::size_t finish_cycles = 2;
};

/// Computes up to 16 rows by `tile_columns` columns, then calls `finish` on each block of them.
template <Left layout, class Finish>
void multiply_strip(const Product& product, std::size_t row, std::size_t column,
                    const Finish& finish) {
  alignas(64) std::array<float, panel * tile_columns> scratch;
  const std::size_t rows = std::min(panel, product.rows - row);
  const std::size_t columns = std::min(tile_columns, product.right.columns - column);
  float* const result = product.result ? at(product.result, row, column) : scratch.data();
  const std::size_t result_stride = product.result ? product.result.stride : panel * panel;
  const std::size_t depth = product.right.rows;
  const std::size_t stage = goes_in_stages(depth) ? stage_depth : depth;
  for (std::size_t k = 0; k < depth; k += stage) {
    multiply_rows<layout>(
        rows, divide_up(columns, lanes),
        {.left = layout == Left::as_stored ? at(product.left, row, k) : at(product.left, k, row),
         .right = at(product.right, k, column),
         .bias = product.bias && k + stage >= depth ? at(product.bias, 0, row) : nullptr,
         .result = result,
         .depth = std::min(stage, depth - k),
         .left_stride = product.left.stride,
         .right_stride = product.right.stride,
         .result_stride = result_stride,
         .resumes = k > 0});
  }
  for (std::size_t i = 0; i * panel < columns; ++i) {
    finish(Block::of(row, product.rows, column + i * panel, product.right.columns),
           result + i * result_stride);
  }
}

/// Calls `finish(block, its values)` on every block of the result, while that is in the L1 cache.
template <Left layout, class Finish>
void multiply(Context& context, const Product& product, const Finish& finish) {
  const std::size_t depth = product.right.rows;
  const std::size_t cycles =
      cycles_for(product.rows, product.right.columns, depth / 2 + product.finish_cycles);
  const std::size_t row_groups = divide_up(product.rows, panel);
  const std::size_t strips = divide_up(product.right.columns, tile_columns);

  // A task is 16 rows by one band of strips, and a thread goes down a band before the next.
  std::size_t bands = divide_up(strips * tile_columns * depth * sizeof(float), cached_bytes);
  const std::size_t threads = context.pool.threads_for(cycles);
  if (product.split_by_columns || row_groups < 2 * threads) {
    bands = divide_up(bands, threads) * threads;
  }
  bands = std::min(bands, strips);

  context.pool.for_each(bands * row_groups, cycles, [&](std::size_t task) {
    const std::size_t band = task / row_groups;
    for (std::size_t strip = strips * band / bands; strip < strips * (band + 1) / bands; ++strip) {
      multiply_strip<layout>(product, task % row_groups * panel, strip * tile_columns, finish);
    }
  });
}
