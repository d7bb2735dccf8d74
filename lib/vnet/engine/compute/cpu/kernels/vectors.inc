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

/// Up to 16 rows of a matrix, across all its columns in use.
struct Band {
  std::size_t row, rows, columns;

  template <class Visit>
  HWY_INLINE void for_each_block(const Visit& visit) const {
    for (std::size_t column = 0; column < columns; column += panel) {
      visit(Block{row, rows, column, std::min(panel, columns - column)});
    }
  }
};

/// Shares out a matrix by rows, as the forward product does, so that a thread mostly reads what it
/// wrote itself.
template <class Visit>
void for_each_band(Context& context, const Matrix& shape, std::size_t cycles_per_vector,
                   const Visit& visit) {
  context.pool.for_each(
      divide_up(shape.rows, panel), cycles_for(shape.rows, shape.columns, cycles_per_vector),
      [&](std::size_t index) {
        visit(Band{index * panel, std::min(panel, shape.rows - index * panel), shape.columns});
      });
}

template <class Visit>
void for_each_block(Context& context, const Matrix& shape, std::size_t cycles_per_vector,
                    const Visit& visit) {
  for_each_band(context, shape, cycles_per_vector,
                [&](const Band& band) { band.for_each_block(visit); });
}

/// Whole panels, in the order of memory, for work with too little arithmetic to hide a cache miss.
template <class Visit>
void for_each_panel(Context& context, const Matrix& shape, std::size_t cycles_per_vector,
                    const Visit& visit) {
  context.pool.for_each(
      divide_up(shape.columns, panel), cycles_for(shape.rows, shape.columns, cycles_per_vector),
      [&](std::size_t index) {
        visit(Block{0, shape.rows, index * panel, std::min(panel, shape.columns - index * panel)});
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

/// One value for each row of a band.
using RowValues = std::array<float, panel>;

/// Sums each row of a band. `term_for(block)` gives the function of an offset in that block to add
/// up. Column i goes to partial sum i mod 16 and a fixed tree joins those, so that every vector
/// width rounds alike.
template <class TermFor>
HWY_INLINE RowValues sum_along_lanes(const Band& band, const TermFor& term_for) {
  alignas(64) std::array<float, panel * panel> partial{};
  band.for_each_block([&](const Block& block) {
    const auto term = term_for(block);
    for (std::size_t lane = 0; lane < block.columns; lane += lanes) {
      const auto in_use = hn::FirstN(Floats{}, block.columns - lane);
      for (std::size_t i = lane; i < block.rows * panel; i += panel) {
        store(load(&partial[i]) + hn::IfThenElseZero(in_use, term(i)), &partial[i]);
      }
    }
  });
  RowValues sums{};
  for (std::size_t row = 0; row < band.rows; ++row) {
    const float* const p = &partial[row * panel];
    const auto quarter = [p](std::size_t i) { return (p[i] + p[i + 8]) + (p[i + 4] + p[i + 12]); };
    sums[row] = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
  }
  return sums;
}

/// Sums `term(row)` over `rows` rows, in order.
template <class Term>
HWY_INLINE Value sum_down_rows(std::size_t rows, const Term& term) {
  Value sum = splat(0);
  for (std::size_t row = 0; row < rows; ++row) sum = sum + term(row);
  return sum;
}
