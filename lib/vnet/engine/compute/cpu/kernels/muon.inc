// Muon. MuonRule gives the formulas.

void transpose(Context& context, const Matrix& from, const Matrix& to) {
  context.pool.for_each(divide_up(from.rows, panel), cycles_for(from.rows, from.columns, 4),
                        [&](std::size_t group) { transpose_rows(from, group * panel, to); });
}

/// Calls `visit(block, offset)` for each vector of a matrix.
template <class Visit>
void for_each_vector_of(Context& context, const Matrix& shape, const Visit& visit) {
  for_each_panel(context, shape, 3, [&](const Block& block) {
    for_each_vector(block, [&](std::size_t i) { visit(block, i); });
  });
}

/// Writes the direction of the step to `to`, with a norm of 1.
void look_ahead(Context& context, const Slot& slot, const Matrix& to) {
  const Value momentum = splat(context.step.muon.momentum);
  const Value share = splat(context.step.muon.rest * context.step.update.clip_scale);
  for_each_vector_of(context, to, [=](const Block& block, std::size_t i) {
    const Value fresh = load(block.in(slot.gradient) + i) * share;
    const Value mean = fma(load(block.in(slot.first_moment) + i), momentum, fresh);
    store(mean, block.in(slot.first_moment) + i);
    store(fma(mean, momentum, fresh), block.in(to) + i);
  });
  const auto norm = static_cast<float>(std::sqrt(add_squares(0, to)));
  const Value scale = splat(1 / std::max(norm, MuonRule::least_norm));
  for_each_vector_of(context, to, [=](const Block& block, std::size_t i) {
    store(load(block.in(to) + i) * scale, block.in(to) + i);
  });
}

/// Of a product that is symmetric, only the blocks on and above the diagonal need sums.
template <class Finish>
void multiply_symmetric(Context& context, const Matrix& factor, const Matrix& result,
                        const Finish& finish) {
  const Product product{.left = factor, .right = factor, .rows = result.rows, .result = result};
  context.pool.for_each(
      divide_up(result.rows, panel), cycles_for(result.rows, result.columns, factor.rows / 4),
      [&](std::size_t group) {
        const std::size_t row = group * panel;
        Matrix left = factor;
        left.data = at(factor, 0, row);
        for (std::size_t column = row; column < result.columns; column += tile_columns) {
          multiply_strip<FloatTerms, Left::transposed>(
              product, {left, factor}, row, column, [&](const Block& block, const float*) {
                finish(block);
                if (block.column == row) return;
                transpose_rows(
                    {block.in(result), panel, block.columns, result.stride}, 0,
                    {at(result, block.column, row), block.columns, panel, result.stride});
              });
        }
      });
}

/// One step of Newton and Schulz's iteration.
void orthogonalize(Context& context, const op::Muon& op, const Matrix& x, const Matrix& next) {
  multiply_symmetric(context, x, op.gram, [](const Block&) {});
  multiply_symmetric(context, op.gram, op.polynomial, [&](const Block& block) {
    float* const square = block.in(op.polynomial);
    for_each_vector(block, [=, gram = block.in(op.gram)](std::size_t i) {
      store(fma(load(square + i), splat(MuonRule::c), load(gram + i) * splat(MuonRule::b)),
            square + i);
    });
    for (std::size_t i = 0; i < block.rows && block.row == block.column; ++i)
      square[i * panel + i] += MuonRule::a;
  });
  multiply<Left::as_stored>(context,
                            {.left = x, .right = op.polynomial, .rows = x.rows, .result = next},
                            [](const Block&, const float*) {});
}

void execute(Context& context, const op::Muon& op) {
  Matrix x = op.x;
  Matrix next = op.next_x;
  look_ahead(context, op.slot, op.transposes() ? op.wide : x);
  if (op.transposes()) transpose(context, op.wide, x);
  for (std::size_t step = 0; step < op.steps; ++step) {
    orthogonalize(context, op, x, next);
    std::swap(x, next);
  }
  if (op.transposes()) {
    transpose(context, x, op.wide);
    x = op.wide;
  }

  const Matrix weights = op.slot.value;
  const Value shrink = splat(context.step.muon.shrink);
  const Value descent = splat(-context.step.muon.rate_for(weights));
  for_each_vector_of(context, weights, [=](const Block& block, std::size_t i) {
    store(fma(load(block.in(weights) + i), shrink, descent * load(block.in(x) + i)),
          block.in(weights) + i);
  });
}
