// The one matrix product, cut into tasks for the threads and strips for the tiles.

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

/// What the tiles read for 16 rows of the result.
struct Operands {
  Matrix left;  // from those rows on
  Matrix right;
};

/// Computes up to 16 rows by `tile_columns` columns, then calls `finish` on each block of them.
template <class Terms, Left layout, class Finish>
void multiply_strip(const Product& product, const Operands& operands, std::size_t row,
                    std::size_t column, const Finish& finish) {
  alignas(64) std::array<float, panel * tile_columns> scratch;
  const std::size_t rows = std::min(panel, product.rows - row);
  const std::size_t columns = std::min(tile_columns, product.right.columns - column);
  float* const result = product.result ? at(product.result, row, column) : scratch.data();
  const std::size_t result_stride = product.result ? product.result.stride : panel * panel;
  const std::size_t depth = operands.right.rows;
  const std::size_t stage = goes_in_stages(depth) ? stage_depth : depth;
  for (std::size_t k = 0; k < depth; k += stage) {
    multiply_rows<Terms, layout>(
        rows, divide_up(columns, lanes),
        {.left = layout == Left::as_stored ? at(operands.left, 0, k) : at(operands.left, k, 0),
         .right = at(operands.right, k, column),
         .bias = product.bias && k + stage >= depth ? at(product.bias, 0, row) : nullptr,
         .result = result,
         .depth = std::min(stage, depth - k),
         .left_stride = operands.left.stride,
         .right_stride = operands.right.stride,
         .result_stride = result_stride,
         .resumes = k > 0});
  }
  for (std::size_t i = 0; i * panel < columns; ++i) {
    finish(Block::of(row, product.rows, column + i * panel, product.right.columns),
           result + i * result_stride);
  }
}

/// `left_for(row)` gives the left operand from that row of the result on.
template <class Terms, Left layout, class LeftFor, class Finish>
void multiply_in_tasks(Context& context, const Product& product, const LeftFor& left_for,
                       const Matrix& right, const Finish& finish) {
  const std::size_t depth = right.rows;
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
    const std::size_t row = task % row_groups * panel;
    const Operands operands{left_for(row), right};
    for (std::size_t strip = strips * band / bands; strip < strips * (band + 1) / bands; ++strip)
      multiply_strip<Terms, layout>(product, operands, row, strip * tile_columns, finish);
  });
}

/// Calls `finish(block, its values)` on every block of the result, while that is in the L1 cache.
template <Left layout, class Finish>
void multiply(Context& context, const Product& product, const Finish& finish) {
#if HWY_TARGET == HWY_AVX3
  if (goes_in_pairs(context, product.rows, product.right)) {
    return multiply_in_tasks<PairTerms, layout>(
        context, product,
        [&](std::size_t row) { return paired_left<layout>(product.left, row, product.right.rows); },
        paired_right(context, product.right, product.split_by_columns), finish);
  }
#endif
  const auto left_for = [&](std::size_t row) {
    Matrix rest = product.left;
    rest.data = layout == Left::as_stored ? at(rest, row, 0) : at(rest, 0, row);
    return rest;
  };
  multiply_in_tasks<FloatTerms, layout>(context, product, left_for, product.right, finish);
}
