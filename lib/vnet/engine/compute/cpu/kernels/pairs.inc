// Operands for AVX-512's bfloat16 product. A 32-bit word holds two neighbouring terms of a sum, and
// one instruction adds both of their products to a float. A matrix of such pairs has the layout of
// a matrix of floats that is half as deep, so the same tiles work on it.
//
// The two instructions are assembly, since their intrinsics would need all the kernels compiled
// once more, for another target.

struct PairTerms {
  static HWY_INLINE Value add_product(Value a, Value b, Value sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};

/// The 32 floats in order, each rounded to the nearest bfloat16.
HWY_INLINE Value round_to_pairs(Value first, Value second) {
  Value pairs;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(pairs.raw) : "v"(first.raw), "v"(second.raw));
  return pairs;
}

/// Pairs each two rows of one panel. An odd last row is paired with zeros.
inline void pair_rows(const float* from, std::size_t rows, float* to) {
  const auto lane = hn::Iota(Words{}, 0);
  const auto interleaving = lane | hn::ShiftLeft<16>(lane + word(lanes));
  const auto put = [&](Value even, Value odd) {
    _mm512_store_si512(
        to, _mm512_permutexvar_epi16(interleaving.raw,
                                     _mm512_castps_si512(round_to_pairs(even, odd).raw)));
  };
  for (; rows >= 2; rows -= 2, from += 2 * panel, to += panel) put(load(from), load(from + panel));
  if (rows == 1) put(load(from), splat(0));
}

/// Pairs each two of the first `columns` columns, in the 16 rows that start at `row`.
inline void pair_columns(const Matrix& from, std::size_t row, std::size_t columns,
                         const Matrix& to) {
  for (std::size_t column = 0; column < columns; column += 2 * panel) {
    // Spare columns may hold a NaN, which even a product with zero would keep.
    const std::size_t in_use = std::min(2 * panel, columns - column);
    const auto first_in_use = hn::FirstN(Floats{}, in_use);
    const auto second_in_use = hn::FirstN(Floats{}, in_use - std::min(in_use, panel));
    const float* const first = at(from, row, column);
    const float* const second = in_use > panel ? first + from.stride : first;
    float* const target = at(to, 0, column / 2);
    for (std::size_t i = 0; i < panel * panel; i += panel) {
      store(round_to_pairs(hn::MaskedLoad(first_in_use, Floats{}, first + i),
                           hn::MaskedLoad(second_in_use, Floats{}, second + i)),
            target + i);
    }
  }
}

/// All of `right` as pairs. It is shared out as it was when it was written, so that only the pairs,
/// which are half the size, move between cores.
inline Matrix paired_right(Context& context, const Matrix& right, bool by_columns) {
  const Matrix pairs = context.shared_pairs.matrix(divide_up(right.rows, 2), right.columns);
  const auto pair = [&](const Block& block) {
    pair_rows(block.in(right), block.rows, at(pairs, block.row / 2, block.column));
  };
  constexpr std::size_t cycles_to_fetch_a_vector = 12;
  if (by_columns) {
    for_each_panel(context, right, cycles_to_fetch_a_vector, pair);
  } else {
    for_each_block(context, right, cycles_to_fetch_a_vector, pair);
  }
  return pairs;
}

/// The part of `left` for the 16 rows of the result that start at `row`, as pairs. It is made by
/// the thread that needs it, and stays in that thread's cache.
template <Left layout>
Matrix paired_left(const Matrix& left, std::size_t row, std::size_t depth) {
  thread_local Scratch scratch;
  if constexpr (layout == Left::as_stored) {
    const Matrix pairs = scratch.matrix(panel, divide_up(depth, 2));
    pair_columns(left, row, depth, pairs);
    return pairs;
  } else {
    const Matrix pairs = scratch.matrix(divide_up(depth, 2), panel);
    pair_rows(at(left, 0, row), depth, pairs.data);
    return pairs;
  }
}

/// Rounding the operands costs a pass over each, which a thin product does not repay.
inline bool goes_in_pairs(const Context& context, std::size_t rows, const Matrix& right) {
  constexpr std::size_t shortest_side = 32;
  return context.step.precision == Precision::bfloat16 &&
         std::min({rows, right.rows, right.columns}) >= shortest_side;
}
