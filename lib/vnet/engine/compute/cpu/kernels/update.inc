// The optimizers. UpdateRule gives the formulas.

constexpr std::size_t cycles_per_vector(const UpdateRule& rule) {
  return rule.kind == UpdateRule::Kind::adam ? 12 : 4;
}

/// `gradient_at(offset)` gives the block's gradient. The factors are read before the loops, where
/// a store might alias them.
template <class Gradient>
HWY_FLATTEN void update_with(const UpdateRule& rule, const Slot& slot, const Block& block,
                             const Gradient gradient_at) {
  float* const weights = block.in(slot.value);
  const Value l2 = splat(rule.l2);
  const Value clip_scale = splat(rule.clip_scale);
  const Value shrink = splat(rule.shrink);
  const Value descent = splat(-rule.rate);
  const auto change_by = [&](const auto& change) {
    for_each_vector(block, [&](std::size_t i) {
      const Value w = load(weights + i);
      store(fma(w, shrink, change(i, fma(w, l2, gradient_at(i) * clip_scale))), weights + i);
    });
  };
  if (rule.kind == UpdateRule::Kind::sgd)
    return change_by([&](std::size_t, Value g) { return descent * g; });

  float* const first = block.in(slot.first_moment);
  const Value beta_1 = splat(rule.beta_1);
  const auto blend = [](float* moment, Value beta, Value fresh) {
    const Value blended = fma(load(moment), beta, fresh);
    store(blended, moment);
    return blended;
  };
  if (rule.kind == UpdateRule::Kind::momentum)
    return change_by([&](std::size_t i, Value g) { return blend(first + i, beta_1, descent * g); });
  if (rule.kind == UpdateRule::Kind::nesterov) {
    return change_by([&](std::size_t i, Value g) {
      return fma(blend(first + i, beta_1, descent * g), beta_1, descent * g);
    });
  }

  float* const second = block.in(slot.second_moment);
  const Value beta_2 = splat(rule.beta_2);
  const Value rest_1 = splat(rule.rest_1);
  const Value rest_2 = splat(rule.rest_2);
  const Value root_correction = splat(rule.root_correction);
  const Value epsilon = splat(rule.epsilon);
  change_by([&](std::size_t i, Value g) {
    const Value m = blend(first + i, beta_1, g * rest_1);
    const Value v = blend(second + i, beta_2, g * g * rest_2);
    return descent * m / fma(hn::Sqrt(v), root_correction, epsilon);
  });
}

void update(const UpdateRule& rule, const Slot& slot, const Block& block, const float* gradient) {
  update_with(rule, slot, block, [gradient](std::size_t i) { return load(gradient + i); });
}

/// Updates one row of a sparse slot, and zeroes its gradient.
void update_sparse_row(const UpdateRule& rule, const Slot& slot, std::size_t row) {
  for (std::size_t column = 0; column < slot.value.columns; column += panel) {
    const Block block{row, 1, column, std::min(panel, slot.value.columns - column)};
    float* const gradient = block.in(slot.gradient);
    const auto idle =
        static_cast<std::size_t>(std::count(gradient, gradient + block.columns, 0.0F));
    if (idle == block.columns) continue;
    // Nearly always all of a row has a gradient. Else the other elements are put back.
    const std::array parts{slot.value, slot.first_moment, slot.second_moment};
    std::array<RowValues, parts.size()> before;
    for (std::size_t i = 0; i < parts.size() && parts[i] && idle > 0; ++i)
      std::copy_n(block.in(parts[i]), panel, before[i].data());
    update(rule, slot, block, gradient);
    for (std::size_t i = 0; i < parts.size() && parts[i] && idle > 0; ++i) {
      for (std::size_t j = 0; j < block.columns; ++j)
        if (gradient[j] == 0) block.in(parts[i])[j] = before[i][j];
    }
    std::fill_n(gradient, panel, 0.0F);
  }
}

void update_sparsely(const UpdateRule& rule, const op::Update& op, std::size_t samples) {
  if (!op.lookups) {
    for (std::size_t row = 0; row < op.slot.value.rows; ++row)
      update_sparse_row(rule, op.slot, row);
    return;
  }
  for (std::size_t input = 0; input < op.lookups->routes.size(); ++input) {
    const Route& route = op.lookups->routes[input];
    if (route.kind != Route::Kind::category) continue;
    const auto row_of = [&](std::size_t sample) {
      const float entry = std::max(*at(op.lookups->input, input, sample), 0.0F);
      return route.first_entry + std::min(static_cast<std::size_t>(entry), route.entries - 1);
    };
    // A large table is in no cache, and the rows can all be fetched at once.
    for (std::size_t sample = 0; sample < samples && op.slot.second_moment; ++sample) {
      __builtin_prefetch(at(op.slot.first_moment, row_of(sample), 0), 1);
      __builtin_prefetch(at(op.slot.second_moment, row_of(sample), 0), 1);
    }
    for (std::size_t sample = 0; sample < samples; ++sample)
      update_sparse_row(rule, op.slot, row_of(sample));
  }
}

void execute(Context& context, const op::Update& op) {
  const UpdateRule rule = context.step.update.with_rate_factor(op.slot.rate_factor);
  if (op.slot.is_sparse) return update_sparsely(rule, op, context.step.samples);
  for_each_panel(context, op.slot.value, cycles_per_vector(rule), [&](const Block& block) {
    update(rule, op.slot, block, block.in(op.slot.gradient));
  });
}

void execute(Context& context, const op::Average& op) {
  for_each_panel(context, op.average, 3, [&](const Block& block) {
    for_each_vector(block, [share = splat(context.step.average_share), value = block.in(op.value),
                            average = block.in(op.average)](std::size_t i) {
      store(fma(load(value + i) - load(average + i), share, load(average + i)), average + i);
    });
  });
}

void execute(Context& context, const op::Clamp& op) {
  for_each_panel(context, op.value, 3, [&](const Block& block) {
    for_each_vector(block, [value = block.in(op.value), low = block.in(op.low),
                            high = block.in(op.high)](std::size_t i) {
      const Value x = load(value + i);
      const Value raised = hn::IfThenElse(x < load(low + i), load(low + i), x);
      store(hn::IfThenElse(x > load(high + i), load(high + i), raised), value + i);
    });
  });
}

double add_squares(double squares, const Matrix& matrix) {
  for (std::size_t row = 0; row < matrix.rows; row += panel) {
    const Band band{row, std::min(panel, matrix.rows - row), matrix.columns};
    const RowValues sums = sum_along_lanes(band, [&](const Block& block) {
      return [x = block.in(matrix)](std::size_t i) { return load(x + i) * load(x + i); };
    });
    for (const float sum : sums) squares += sum;
  }
  return squares;
}

void execute(Context& context, const op::ClipGradients& op) {
  double squares = 0;
  for (const Matrix& gradient : op.gradients) squares = add_squares(squares, gradient);
  context.step.update.clip_scale = clip_scale_for(op.max_norm, squares);
}
