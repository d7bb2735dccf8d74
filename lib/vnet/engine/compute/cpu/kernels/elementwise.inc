// Element-wise operations. The products call the same block routines as their epilogues.

constexpr std::size_t cycles_per_vector(Activation activation) {
  const bool linear_pieces =
      activation.kind == ActivationKind::relu || activation.kind == ActivationKind::leaky_relu;
  return linear_pieces ? 2 : 20;
}

/// As one loop, GELU's chain of operations is too long for a core to overlap enough of them.
void apply_gelu(const op::Activate& op, const Block& block) {
  float* const input = block.in(op.input);
  float* const output = block.in(op.output);
  alignas(64) std::array<float, panel * panel> scratch;
  float* const roots = scratch.data();
  for_each_vector(block, [=](std::size_t i) { store(tail_root(load(input + i)), roots + i); });
  if (!op.may_save_slope) {
    for_each_vector(block, [=](std::size_t i) {
      store(gelu_of(load(input + i), load(roots + i)), output + i);
    });
    return;
  }
  for_each_vector(block, [=](std::size_t i) {
    const Value x = load(input + i);
    const Value p = load(roots + i);
    store(gelu_of(x, p), output + i);
    store(gelu_slope(x, p), input + i);
  });
}

void apply(const op::Activate& op, const Block& block) {
  if (op.activation.kind == ActivationKind::gelu) return apply_gelu(op, block);
  float* const input = block.in(op.input);
  float* const output = block.in(op.output);
  with_formula(op.activation, [&](auto value, auto chain) {
    if (!op.may_save_slope) {
      for_each_vector(block, [=](std::size_t i) { store(value(load(input + i)), output + i); });
      return;
    }
    for_each_vector(block, [=](std::size_t i) {
      const Value x = load(input + i);
      const Value slope = chain(x, splat(1));
      store(value(x), output + i);
      store(slope, input + i);
    });
  });
}

void apply(const op::ActivateGradient& op, const Block& block) {
  const float* const saved = block.in(op.saved);
  float* const gradient = block.in(op.gradient);
  if (op.may_save_slope) {
    for_each_vector(
        block, [=](std::size_t i) { store(load(gradient + i) * load(saved + i), gradient + i); });
    return;
  }
  with_formula(op.activation, [&](auto, auto chain) {
    for_each_vector(block, [=](std::size_t i) {
      store(chain(load(saved + i), load(gradient + i)), gradient + i);
    });
  });
}

void apply(const op::Add& op, const Block& block) {
  const float* const left = block.in(op.left);
  float* const output = block.in(op.output);
  const Value factor = splat(op.factor);
  if (!op.right) {
    for_each_vector(block, [=](std::size_t i) { store(load(left + i) * factor, output + i); });
    return;
  }
  for_each_vector(block, [=, right = block.in(op.right)](std::size_t i) {
    store((load(left + i) + load(right + i)) * factor, output + i);
  });
}

void apply_epilogue(const op::Affine& op, const Block& block) {
  if (op.then) apply(*op.then, block);
  if (op.then_add) apply(*op.then_add, block);
}

void execute(Context& context, const op::Activate& op) {
  for_each_block(context, op.output.first_columns(context.step.samples),
                 cycles_per_vector(op.activation), [&](const Block& block) { apply(op, block); });
}

void execute(Context& context, const op::ActivateGradient& op) {
  for_each_block(context, op.gradient.first_columns(context.step.samples),
                 cycles_per_vector(op.activation), [&](const Block& block) { apply(op, block); });
}

void execute(Context& context, const op::Add& op) {
  for_each_block(context, op.output.first_columns(context.step.samples), 2,
                 [&](const Block& block) { apply(op, block); });
}

/// DropoutMask::drops for a vector of counters that already hold the mask's offset.
HWY_INLINE auto drops(const DropoutMask& mask, hn::Vec<Words> x) {
  x = ((x ^ hn::ShiftRight<16>(x)) * word(DropoutMask::first_multiplier)) ^ word(mask.whitening);
  x = (x ^ hn::ShiftRight<15>(x)) * word(DropoutMask::second_multiplier);
  x = (x ^ hn::ShiftRight<16>(x)) * word(DropoutMask::first_multiplier);
  return hn::RebindMask(Floats{}, hn::BitCast(Integers{}, hn::ShiftRight<8>(x)) <
                                      hn::Set(Integers{}, mask.threshold));
}

void execute(Context& context, const op::Dropout& op) {
  const DropoutMask mask(op, context.step.index);
  const auto stride = static_cast<std::uint32_t>(op.input.rows * context.step.ranks);
  const std::size_t first = op.input.rows * context.step.first_sample;
  for_each_block(
      context, op.output.first_columns(context.step.samples), 8, [&](const Block& block) {
        const DropoutMask local = mask;  // a copy that the stores below cannot alias
        for (std::size_t lane = 0; lane < block.columns; lane += lanes) {
          const float* const input = block.in(op.input) + lane;
          float* const output = block.in(op.output) + lane;
          const auto samples = hn::Iota(Words{}, static_cast<std::uint32_t>(block.column + lane));
          auto counters = samples * word(stride) +
                          word(static_cast<std::uint32_t>(first + block.row) + local.offset);
          for (std::size_t i = 0; i < block.rows * panel;
               i += panel, counters = counters + word(1)) {
            const Value factor =
                hn::IfThenZeroElse(drops(local, counters), splat(local.kept_scale));
            store(load(input + i) * factor, output + i);
          }
        }
      });
}
