// Softmax and the losses. A lane is a sample, so their sums all run down the rows.

struct SoftmaxSums {
  Value largest, total;
};

/// Writes e^(x - largest x) to `powers`, unless that is null.
HWY_INLINE SoftmaxSums exponentiate(const float* logits, std::size_t rows, float* powers) {
  Value largest = load(logits);
  for (std::size_t row = 1; row < rows; ++row)
    largest = hn::Max(largest, load(logits + row * panel));
  return {largest, sum_down_rows(rows, [&](std::size_t row) {
            const Value power = exp_of(load(logits + row * panel) - largest);
            if (powers != nullptr) store(power, powers + row * panel);
            return power;
          })};
}

void execute(Context& context, const op::Softmax& op) {
  for_each_sample_vector(context, op.input, 20, [&](std::size_t sample) {
    float* const output = at(op.output, 0, sample);
    const Value total = exponentiate(at(op.input, 0, sample), op.input.rows, output).total;
    for (std::size_t i = 0; i < op.input.rows * panel; i += panel) {
      store(load(output + i) / total, output + i);
    }
  });
}

void execute(Context& context, const op::SoftmaxGradient& op) {
  for_each_sample_vector(context, op.output, 6, [&](std::size_t s) {
    const Value expected = sum_down_rows(op.output.rows, [&](std::size_t row) {
      return load(op.output, row, s) * load(op.gradient, row, s);
    });
    for (std::size_t row = 0; row < op.output.rows; ++row) {
      store(load(op.output, row, s) * (load(op.gradient, row, s) - expected),
            at(op.gradient, row, s));
    }
  });
}

/// The target of one output, moved towards 1 / `outcomes` by the label smoothing.
HWY_INLINE Value target_of(const op::Loss& op, std::size_t row, std::size_t sample,
                           float outcomes) {
  const auto smoothing = static_cast<float>(op.loss.label_smoothing);
  const Value target =
      op.indexed ? hn::IfThenElseZero(load(op.targets, 0, sample) == splat(static_cast<float>(row)),
                                      splat(1))
                 : load(op.targets, row, sample);
  return fma(target, splat(1 - smoothing), splat(smoothing / outcomes));
}

/// These return the samples' losses, and store the slopes times `factor`.
Value categorical_loss(const op::Loss& op, std::size_t sample, Value factor) {
  const std::size_t classes = op.outputs.rows;
  float* const gradient = op.gradient ? at(op.gradient, 0, sample) : nullptr;
  const SoftmaxSums sums = exponentiate(at(op.outputs, 0, sample), classes, gradient);
  const Value log_total = log_of(sums.total);
  const Value inverse_total = splat(1) / sums.total;
  return sum_down_rows(classes, [&](std::size_t row) {
    const Value target = target_of(op, row, sample, static_cast<float>(classes));
    if (gradient != nullptr) {
      store((load(gradient + row * panel) * inverse_total - target) * factor,
            gradient + row * panel);
    }
    return target * (log_total + (sums.largest - load(op.outputs, row, sample)));
  });
}

Value mean_over_outputs(const op::Loss& op, std::size_t sample, Value factor) {
  const Value outputs = splat(static_cast<float>(op.outputs.rows));
  const Value total = with_loss(op.loss, [&](auto term_of) {
    return sum_down_rows(op.outputs.rows, [&](std::size_t row) {
      const Value target = target_of(op, row, sample, 2);
      const auto is_gap = hn::IsNaN(target);
      const LossTerm term = term_of(row, load(op.outputs, row, sample), target);
      if (op.gradient)
        store(hn::IfThenZeroElse(is_gap, term.slope * factor / outputs),
              at(op.gradient, row, sample));
      return hn::IfThenZeroElse(is_gap, term.loss);
    });
  });
  return total / outputs;
}

void execute(Context& context, const op::Loss& op) {
  const std::size_t samples = context.step.samples;
  for_each_sample_vector(context, op.outputs, 40, [&](std::size_t sample) {
    const Value weight = op.weights ? load(op.weights, 0, sample) : splat(1);
    const Value factor = weight / splat(static_cast<float>(context.step.batch()));
    const Value loss = op.loss.type == LossKind::categorical_cross_entropy
                           ? categorical_loss(op, sample, factor)
                           : mean_over_outputs(op, sample, factor);
    store(loss * weight, at(op.sample_losses, 0, sample));
  });
  double sum = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) sum += element(op.sample_losses, sample);
  context.tally.add(sum, context.step.index);
}
