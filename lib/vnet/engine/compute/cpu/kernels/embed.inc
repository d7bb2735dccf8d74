// Embeddings. Each input has rows of its own in the tables, so threads split the inputs.

/// Makes `sums` the embedding at the start of each bin, counting from the anchor.
/// The route is a copy that no store can alias.
void sum_steps(const op::Embed& op, const Route route) {
  for (std::size_t column = 0; column < op.steps.columns; column += lanes) {
    const float* const steps = at(op.steps, route.first_entry, column);
    float* const sums = at(op.sums, route.first_entry, column);
    Value sum = splat(0);
    for (std::size_t bin = route.anchor; bin < route.entries; ++bin) {
      store(sum, sums + bin * panel);
      sum = sum + load(steps + bin * panel);
    }
    sum = splat(0);
    for (std::size_t bin = route.anchor; bin-- > 0;) {
      sum = sum - load(steps + bin * panel);
      store(sum, sums + bin * panel);
    }
  }
}

/// Samples of one input. Their entries are found first, so that each is then a plain load.
struct Entries {
  static constexpr std::size_t most = 256;

  std::size_t first, count;
  alignas(64) std::array<std::uint32_t, most> offsets;  // from the route's first entry
  alignas(64) std::array<float, most> shares;           // of the bin; negative if there is no entry
};

void find_entries(const op::Embed& op, std::size_t input, Entries& entries) {
  const auto last = hn::Set(Integers{}, static_cast<std::int32_t>(op.routes[input].entries - 1));
  const Matrix positions = op.input;
  for (std::size_t i = 0, first = entries.first, count = entries.count; i < count; i += lanes) {
    const Value position = load(positions, input, first + i);
    const auto entry =
        hn::Min(hn::Max(hn::ConvertTo(Integers{}, position), hn::Zero(Integers{})), last);
    static_assert(panel == 1 << 4);
    hn::Store(hn::BitCast(Words{}, hn::ShiftLeft<4>(entry)), Words{}, &entries.offsets[i]);
    store(position - hn::ConvertTo(Floats{}, entry), &entries.shares[i]);
  }
}

struct Quad {
  Value vectors[4];  // NOLINT(*-avoid-c-arrays): only these stay in registers
};

/// Four columns of each sample's entry at once, which is quicker than a gather for each.
HWY_INLINE Quad look_up(const float* table, const std::uint32_t* offsets) {
  // On NEON, an implicit constructor would lack the target that the vectors need.
  Quad quad{{splat(0), splat(0), splat(0), splat(0)}};
  transpose_quads([=](std::size_t lane) { return table + offsets[lane]; },
                  [&](std::size_t j, Value values) { quad.vectors[j] = values; });
  return quad;
}

/// Writes up to four outputs from `row` on, given `quad_at(sample among the entries)`.
template <class QuadAt>
HWY_INLINE void store_quads(const Matrix output, std::size_t row, std::size_t rows,
                            const Entries& entries, const QuadAt& quad_at) {
  for (std::size_t i = 0, first = entries.first, count = entries.count; i < count; i += lanes) {
    const Quad quad = quad_at(i);
    float* const to = at(output, row, first + i);
#pragma GCC unroll 4
    for (std::size_t j = 0; j < 4; ++j) {
      if (j < rows) store(quad.vectors[j], to + j * panel);
    }
  }
}

void embed_numbers(const op::Embed& op, const Route& route, const Entries& entries) {
  for (std::size_t column = 0; column < op.steps.columns; column += 4) {
    const float* const sums = at(op.sums, route.first_entry, column);
    const float* const steps = at(op.steps, route.first_entry, column);
    store_quads(
        op.output, route.output + column, op.steps.columns - column, entries, [&](std::size_t i) {
          Quad quad = look_up(sums, &entries.offsets[i]);
          const Quad step = look_up(steps, &entries.offsets[i]);
#pragma GCC unroll 4
          for (std::size_t j = 0; j < 4; ++j)
            quad.vectors[j] = fma(load(&entries.shares[i]), step.vectors[j], quad.vectors[j]);
          return quad;
        });
  }
}

void embed_categories(const op::Embed& op, const Route& route, const Entries& entries) {
  for (std::size_t column = 0; column < op.categories.columns; column += 4) {
    const float* const table = at(op.categories, route.first_entry, column);
    store_quads(op.output, route.output + column, op.categories.columns - column, entries,
                [&](std::size_t i) {
                  Quad quad = look_up(table, &entries.offsets[i]);
                  const auto is_unknown = load(&entries.shares[i]) < splat(0);
#pragma GCC unroll 4
                  for (Value& vector : quad.vectors)
                    vector = hn::IfThenZeroElse(is_unknown, vector);
                  return quad;
                });
  }
}

void embed_input(const op::Embed& op, std::size_t input, const Step& step) {
  const std::size_t samples = step.samples;
  const Route& route = op.routes[input];
  if (route.kind == Route::Kind::left_out) return;
  if (route.kind == Route::Kind::copy) {
    const float* from = at(op.input, input, 0);
    float* to = at(op.output, route.output, 0);
    const std::size_t from_stride = op.input.stride;
    const std::size_t to_stride = op.output.stride;
    for (std::size_t i = 0; i < divide_up(samples, panel); ++i) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < panel; lane += lanes)
        store(load(from + i * from_stride + lane), to + i * to_stride + lane);
    }
    return;
  }
  const bool is_number = route.kind == Route::Kind::number;
  if (is_number && !step.has_same_parameters) sum_steps(op, route);
  Entries entries;
  for (entries.first = 0; entries.first < samples; entries.first += Entries::most) {
    entries.count = std::min(Entries::most, samples - entries.first);
    find_entries(op, input, entries);
    is_number ? embed_numbers(op, route, entries) : embed_categories(op, route, entries);
  }
}

void execute(Context& context, const op::Embed& op) {
  const std::size_t samples = context.step.samples;
  context.pool.for_each(op.routes.size(), cycles_for(op.output.rows, samples, lanes),
                        [&](std::size_t input) { embed_input(op, input, context.step); });
}

/// Transposes four columns of four rows of a panel. Rows beyond the first `rows` count as zeros.
HWY_INLINE void transpose_corner(const float* from, std::size_t rows, float* to) {
  const hn::CappedTag<float, 4> quad;
  const auto row = [&](std::size_t i) {
    return i < rows ? hn::Load(quad, from + i * panel) : hn::Zero(quad);
  };
  const auto ac_low = hn::InterleaveLower(quad, row(0), row(2));
  const auto ac_high = hn::InterleaveUpper(quad, row(0), row(2));
  const auto bd_low = hn::InterleaveLower(quad, row(1), row(3));
  const auto bd_high = hn::InterleaveUpper(quad, row(1), row(3));
  hn::Store(hn::InterleaveLower(quad, ac_low, bd_low), quad, to);
  hn::Store(hn::InterleaveUpper(quad, ac_low, bd_low), quad, to + panel);
  hn::Store(hn::InterleaveLower(quad, ac_high, bd_high), quad, to + 2 * panel);
  hn::Store(hn::InterleaveUpper(quad, ac_high, bd_high), quad, to + 3 * panel);
}

/// Adds each sample's gradient to its entry of `whole` and, times its share of the bin, of `part`.
/// Both point at the route's first entry, in the panel that starts at `column`.
void tally_entries(const op::EmbedGradient& op, std::size_t input, const Block& samples_by_width,
                   float* whole, float* part) {
  const Route& route = op.forward.routes[input];
  if (part != nullptr || !op.is_cleared_by_update) std::fill_n(whole, route.entries * panel, 0.0F);
  if (part != nullptr) std::fill_n(part, route.entries * panel, 0.0F);
  const hn::CappedTag<float, 4> quad;
  const std::size_t width = samples_by_width.columns;
  alignas(64) std::array<float, panel * panel> by_sample;
  for (std::size_t first = 0; first < samples_by_width.rows; first += panel) {
    const float* const gradient =
        at(op.output_gradient, route.output + samples_by_width.column, first);
    for (std::size_t i = 0; i < width; i += 4) {
      for (std::size_t sample = 0; sample < panel; sample += 4)
        transpose_corner(gradient + i * panel + sample, width - i, &by_sample[sample * panel + i]);
    }
    const float* const positions = at(op.forward.input, input, first);
    for (std::size_t sample = 0; sample < std::min(panel, samples_by_width.rows - first);
         ++sample) {
      if (positions[sample] < 0) continue;
      const int entry =
          std::min(static_cast<int>(positions[sample]), static_cast<int>(route.entries) - 1);
      const auto share = hn::Set(quad, positions[sample] - static_cast<float>(entry));
      for (std::size_t i = 0; i < width; i += 4) {
        const auto own = hn::Load(quad, &by_sample[sample * panel + i]);
        const std::size_t place = static_cast<std::size_t>(entry) * panel + i;
        hn::Store(hn::Load(quad, whole + place) + own, quad, whole + place);
        if (part != nullptr)
          hn::Store(hn::Load(quad, part + place) + share * own, quad, part + place);
      }
    }
  }
}

/// A step counts for every sample that lies beyond it, as seen from the anchor.
void spread_over_steps(const Route& route, const float* whole, float* gradient) {
  Value beyond = splat(0);
  for (std::size_t bin = route.entries; bin-- > route.anchor;) {
    store(load(gradient + bin * panel) + beyond, gradient + bin * panel);
    beyond = beyond + load(whole + bin * panel);
  }
  beyond = splat(0);
  for (std::size_t bin = 0; bin < route.anchor; ++bin) {
    beyond = beyond + load(whole + bin * panel);
    store(load(gradient + bin * panel) - beyond, gradient + bin * panel);
  }
}

void execute(Context& context, const op::EmbedGradient& op) {
  const std::size_t samples = context.step.samples;
  const std::vector<Route>& routes = op.forward.routes;
  context.pool.for_each(
      routes.size(), 3 * op.output_gradient.rows * samples, [&](std::size_t input) {
        const Route& route = routes[input];
        if (route.entries == 0) return;
        const bool is_number = route.kind == Route::Kind::number;
        const Matrix& table = is_number ? op.step_gradient : op.category_gradient;
        for (std::size_t column = 0; column < table.columns; column += panel) {
          const Block block{0, samples, column, std::min(panel, table.columns - column)};
          float* const gradient = at(table, route.first_entry, column);
          float* const whole =
              is_number ? at(op.forward.sums, route.first_entry, column) : gradient;
          tally_entries(op, input, block, whole, is_number ? gradient : nullptr);
          for (std::size_t lane = 0; lane < block.columns && is_number; lane += lanes)
            spread_over_steps(route, whole + lane, gradient + lane);
        }
      });
}
