// A tile of the one matrix product: result(row, column) = sum over k of left(row, k) * right(k,
// column). `right` is loaded as vectors and `left` is broadcast, so it may be stored either way
// round.

enum class Left : std::uint8_t {
  as_stored,   // (row, k)
  transposed,  // (k, row)
};

// Two multiply-add units with a latency of four need over eight sums in flight. Six rows by two
// vectors fill AVX2's 16 registers, with the operands; six by four fill the 32 of the others.
constexpr std::size_t tile_vectors = lanes == 8 ? 2 : 4;
constexpr std::size_t tile_columns = tile_vectors * lanes;
// A tile of half that width or less has registers to spare for more rows.
constexpr std::size_t tile_rows(std::size_t vectors) { return 2 * vectors > tile_vectors ? 6 : 8; }

/// What the tiles take a word of their operands for.
struct FloatTerms {
  static HWY_INLINE Value add_product(Value a, Value b, Value sum) { return fma(a, b, sum); }
};

struct Tile {
  const float* left;
  const float* right;
  const float* bias;  // one for each row, or null
  float* result;
  std::size_t depth, left_stride, right_stride, result_stride;
  bool resumes;  // goes on from the sums in `result`, so that a sum in stages has the same bytes
};

template <class Terms, Left layout, std::size_t rows, std::size_t vectors>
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
        sum = Terms::add_product(splat(left[i / vectors * row_step]),
                                 load(right + i % vectors * right_step), sum);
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

/// Picks the instance of multiply_tile for a height that is known only at run time.
template <class Terms, Left layout, std::size_t vectors, std::size_t rows = tile_rows(vectors)>
HWY_INLINE void multiply_tile_of(std::size_t wanted_rows, const Tile& tile) {
  if constexpr (rows > 1) {
    if (wanted_rows < rows)
      return multiply_tile_of<Terms, layout, vectors, rows - 1>(wanted_rows, tile);
  }
  multiply_tile<Terms, layout, rows, vectors>(tile);
}

/// Tiles of nearly equal height: 16 rows go as 6, 5 and 5, which all keep the units busy.
template <class Terms, Left layout, std::size_t vectors = tile_vectors>
HWY_INLINE void multiply_rows(std::size_t rows, std::size_t wanted_vectors, Tile tile) {
  if constexpr (vectors > 1) {
    if (wanted_vectors < vectors)
      return multiply_rows<Terms, layout, vectors - 1>(rows, wanted_vectors, tile);
  }
  constexpr std::size_t tallest = tile_rows(vectors);
  for (std::size_t remaining = rows; remaining > 0;) {
    const std::size_t height = remaining > 2 * tallest ? divide_up(remaining, 3)
                               : remaining > tallest   ? divide_up(remaining, 2)
                                                       : remaining;
    multiply_tile_of<Terms, layout, vectors>(height, tile);
    tile.left += layout == Left::as_stored ? height * panel : height;
    tile.result += height * panel;
    if (tile.bias != nullptr) tile.bias += height;
    remaining -= height;
  }
}
