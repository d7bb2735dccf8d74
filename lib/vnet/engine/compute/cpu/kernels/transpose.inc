// Turning rows into lanes: the batch gather, and the transposed gradient of an affine map.

/// Four floats from each of the rows first, first + 4, ..., one row to each 128 bits.
template <class Tag, class RowAt>
HWY_INLINE hn::Vec<Tag> load_quads(Tag tag, const RowAt& row_at, std::size_t first) {
  constexpr std::size_t width = hn::MaxLanes(Tag{});
  if constexpr (width == 4) {
    // As bytes, since the rows may be bytes and need not be aligned.
    return hn::BitCast(tag, hn::LoadU(hn::Repartition<std::uint8_t, Tag>{},
                                      reinterpret_cast<const std::uint8_t*>(row_at(first))));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_quads(half, row_at, first + width / 2),
                       load_quads(half, row_at, first));
  }
}

/// Reads four 32-bit words from `row_at(i)` for each lane i, and calls `use(j, words j)`.
template <class RowAt, class Use>
HWY_INLINE void transpose_quads(const RowAt& row_at, const Use& use) {
  const Floats tag;
  const Value a = load_quads(tag, row_at, 0);
  const Value b = load_quads(tag, row_at, 1);
  const Value c = load_quads(tag, row_at, 2);
  const Value d = load_quads(tag, row_at, 3);
  const Value ac_low = hn::InterleaveLower(tag, a, c);
  const Value ac_high = hn::InterleaveUpper(tag, a, c);
  const Value bd_low = hn::InterleaveLower(tag, b, d);
  const Value bd_high = hn::InterleaveUpper(tag, b, d);
  use(0, hn::InterleaveLower(tag, ac_low, bd_low));
  use(1, hn::InterleaveUpper(tag, ac_low, bd_low));
  use(2, hn::InterleaveLower(tag, ac_high, bd_high));
  use(3, hn::InterleaveUpper(tag, ac_high, bd_high));
}

/// Writes the 16 rows of `from` that start at `row` as the panel of `to` that starts there.
inline void transpose_rows(const Matrix& from, std::size_t row, const Matrix& to) {
  for (std::size_t first = row; first < std::min(row + panel, from.rows); first += lanes) {
    for (std::size_t column = 0; column < from.columns; column += 4) {
      const float* const source = at(from, first, column);
      float* const target = at(to, column, first);
      transpose_quads([source](std::size_t lane) { return source + lane * panel; },
                      [target](std::size_t j, Value v) { store(v, target + j * panel); });
    }
  }
}

/// Fills one vector of samples. Bytes are transposed four to a word and converted afterwards.
template <class Element>
void gather_vector(const Element* source, const op::Gather& op, std::size_t first_sample) {
  constexpr bool bytes = sizeof(Element) == 1;
  constexpr std::size_t per_quad = 16 / sizeof(Element);
  const std::size_t width = op.output.rows;
  const Value divisor = splat(op.source.divisor);
  float* const target = at(op.output, 0, first_sample);

  std::array<const Element*, lanes> rows;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    rows[lane] = source + op.rows[std::min(first_sample + lane, op.rows.size() - 1)] * width;
  }

  std::size_t feature = 0;
  for (; feature + per_quad <= width; feature += per_quad) {
    float* const lines = target + feature * panel;
    transpose_quads([&rows, feature](std::size_t lane) { return rows[lane] + feature; },
                    [=](std::size_t j, Value v) {
                      if constexpr (bytes) {
                        auto packed = hn::BitCast(Words{}, v);
#pragma GCC unroll 4
                        for (std::size_t k = 0; k < 4; ++k, packed = hn::ShiftRight<8>(packed)) {
                          const auto byte = hn::BitCast(Integers{}, packed & word(0xff));
                          store(hn::ConvertTo(Floats{}, byte) / divisor,
                                lines + (4 * j + k) * panel);
                        }
                      } else {
                        store(v, lines + j * panel);
                      }
                    });
  }
  for (; feature < width; ++feature) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const auto value = static_cast<float>(rows[lane][feature]);
      target[feature * panel + lane] = bytes ? value / op.source.divisor : value;
    }
  }

  // Shuffled rows defeat the hardware's prefetcher, which takes over after a row's first lines.
  constexpr std::size_t line = 64 / sizeof(Element);
  const std::size_t ahead = std::min(width, 3 * line) - 1;
  for (std::size_t i = first_sample; i < std::min(first_sample + lanes, op.upcoming.size()); ++i) {
    const Element* const row = source + op.upcoming[i] * width;
    for (std::size_t offset = 0; offset < ahead; offset += line)
      __builtin_prefetch(row + offset, 0, 2);
    __builtin_prefetch(row + ahead, 0, 2);
  }
}

void execute(Context& context, const op::Gather& op) {
  for_each_sample_vector(context, op.output, 6, [&](std::size_t first) {
    op.source.bytes != nullptr ? gather_vector(op.source.bytes, op, first)
                               : gather_vector(op.source.floats, op, first);
  });
}
