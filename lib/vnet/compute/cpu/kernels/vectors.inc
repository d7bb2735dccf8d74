// The vector type, and the ways of walking a matrix of panels.

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, panel>;
using Words = hn::RebindToUnsigned<Floats>;
using Integers = hn::RebindToSigned<Floats>;
using Value = hn::Vec<Floats>;

constexpr std::size_t lanes = hn::MaxLanes(Floats{});

HWY_INLINE Value splat(float x) { return hn::Set(Floats{}, x); }
HWY_INLINE hn::Vec<Words> word(std::uint32_t x) { return hn::Set(Words{}, x); }
HWY_INLINE Value load(const float* from) { return hn::Load(Floats{}, from); }
HWY_INLINE void store(Value value, float* to) { hn::Store(value, Floats{}, to); }
HWY_INLINE Value fma(Value a, Value b, Value c) { return hn::MulAdd(a, b, c); }

/// Calls `visit(offset)` for each vector of the block that holds a column in use.
template <class Visit>
HWY_INLINE void for_each_vector(const Block& block, const Visit& visit) {
  const std::size_t end = block.rows * panel;
  if (block.columns > panel - lanes) {
#pragma GCC unroll 2
    for (std::size_t offset = 0; offset < end; offset += lanes) visit(offset);
    return;
  }
  for (std::size_t lane = 0; lane < block.columns; lane += lanes) {
    for (std::size_t offset = lane; offset < end; offset += panel) visit(offset);
  }
}

constexpr std::size_t cycles_for(std::size_t rows, std::size_t columns, std::size_t per_vector) {
  return rows * divide_up(columns, lanes) * per_vector;
}

/// Shares out a matrix by groups of 16 rows, as the forward product does, so that a thread mostly
/// reads what it wrote itself.
template <class Visit>
void for_each_block(Context& context, const Matrix& shape, std::size_t cycles_per_vector,
                    const Visit& visit) {
  context.pool.for_each(divide_up(shape.rows, panel),
                        cycles_for(shape.rows, shape.columns, cycles_per_vector),
                        [&](std::size_t group) {
                          for (std::size_t column = 0; column < shape.columns; column += panel) {
                            visit(Block::of(group * panel, shape.rows, column, shape.columns));
                          }
                        });
}

/// Calls `visit(feature)` for each row of a batch.
template <class Visit>
void for_each_feature(Context& context, const Matrix& batch, std::size_t cycles_per_vector,
                      const Visit& visit) {
  context.pool.for_each(divide_up(batch.rows, panel),
                        cycles_for(batch.rows, context.step.samples, cycles_per_vector),
                        [&](std::size_t group) {
                          const std::size_t end = std::min(batch.rows, (group + 1) * panel);
                          for (std::size_t row = group * panel; row < end; ++row) visit(row);
                        });
}

/// Calls `visit(first sample)` for each vector of samples in a batch.
template <class Visit>
void for_each_sample_vector(Context& context, const Matrix& batch, std::size_t cycles_per_vector,
                            const Visit& visit) {
  const std::size_t samples = context.step.samples;
  context.pool.for_each(divide_up(samples, panel),
                        cycles_for(batch.rows, samples, cycles_per_vector), [&](std::size_t group) {
                          const std::size_t end = std::min(samples, (group + 1) * panel);
                          for (std::size_t first = group * panel; first < end; first += lanes) {
                            visit(first);
                          }
                        });
}

/// Sums `term(first column)` over `columns` columns. Column i goes to partial sum i mod 16 and a
/// fixed tree joins those, so that every vector width rounds alike.
template <class Term>
HWY_INLINE float sum_along_lanes(std::size_t columns, const Term& term) {
  alignas(64) std::array<float, panel> partial;
  for (std::size_t lane = 0; lane < panel; lane += lanes) {
    Value sum = splat(0);
    std::size_t column = lane;
    for (; column + lanes <= columns; column += panel) sum = sum + term(column);
    if (column < columns) {
      sum = sum + hn::IfThenElseZero(hn::FirstN(Floats{}, columns - column), term(column));
    }
    store(sum, &partial[lane]);
  }
#pragma GCC unroll 4
  for (std::size_t half = panel / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) partial[i] += partial[i + half];
  }
  return partial[0];
}

/// Sums `term(row)` over `rows` rows, in order.
template <class Term>
HWY_INLINE Value sum_down_rows(std::size_t rows, const Term& term) {
  Value sum = splat(0);
  for (std::size_t row = 0; row < rows; ++row) sum = sum + term(row);
  return sum;
}
