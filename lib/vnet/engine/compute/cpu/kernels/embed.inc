// Embeddings. Each input has rows of its own in the tables, so threads split the inputs.

/// Makes `sums` the embedding at the start of each bin, counting from the anchor.
void sum_steps(const op::Embed& op, const Route& route) {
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

void embed_vector(const op::Embed& op, std::size_t input, std::size_t sample) {
  const Route& route = op.routes[input];
  const Value position = load(op.input, input, sample);
  float* const output = at(op.output, route.output, sample);
  if (route.kind == Route::Kind::copy) return store(position, output);

  const auto entry = hn::Min(hn::Max(hn::ConvertTo(Integers{}, position), hn::Zero(Integers{})),
                             hn::Set(Integers{}, static_cast<std::int32_t>(route.entries - 1)));
  const auto offsets = entry * hn::Set(Integers{}, static_cast<std::int32_t>(panel));
  const auto look_up = [&](const Matrix& table, std::size_t column) {
    return hn::GatherIndex(Floats{}, at(table, route.first_entry, column), offsets);
  };
  if (route.kind == Route::Kind::category) {
    for (std::size_t i = 0; i < op.categories.columns; ++i)
      store(hn::IfThenZeroElse(position < splat(0), look_up(op.categories, i)), output + i * panel);
    return;
  }
  const Value share = position - hn::ConvertTo(Floats{}, entry);
  for (std::size_t i = 0; i < op.steps.columns; ++i)
    store(fma(share, look_up(op.steps, i), look_up(op.sums, i)), output + i * panel);
}

void execute(Context& context, const op::Embed& op) {
  const std::size_t samples = context.step.samples;
  context.pool.for_each(op.routes.size(), cycles_for(op.output.rows, samples, 2 * lanes),
                        [&](std::size_t input) {
                          const Route& route = op.routes[input];
                          if (route.kind == Route::Kind::left_out) return;
                          if (route.kind == Route::Kind::number) sum_steps(op, route);
                          for (std::size_t sample = 0; sample < samples; sample += lanes)
                            embed_vector(op, input, sample);
                        });
}

/// Adds each sample's gradient to its entry of `whole` and, times its share of the bin, of `part`.
/// Both point at the route's first entry, in the panel that starts at `column`.
void tally_entries(const op::EmbedGradient& op, std::size_t input, const Block& samples_by_width,
                   float* whole, float* part) {
  const Route& route = op.forward.routes[input];
  if (part != nullptr || !op.is_cleared_by_update) std::fill_n(whole, route.entries * panel, 0.0F);
  if (part != nullptr) std::fill_n(part, route.entries * panel, 0.0F);
  for (std::size_t sample = 0; sample < samples_by_width.rows; ++sample) {
    const float position = *at(op.forward.input, input, sample);
    if (position < 0) continue;
    const std::size_t entry = std::min(static_cast<std::size_t>(position), route.entries - 1);
    const float share = position - static_cast<float>(entry);
    const float* const gradient =
        at(op.output_gradient, route.output + samples_by_width.column, sample);
    for (std::size_t i = 0; i < samples_by_width.columns; ++i) {
      whole[entry * panel + i] += gradient[i * panel];
      if (part != nullptr) part[entry * panel + i] += share * gradient[i * panel];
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
