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

struct Term {
  Value loss, slope;
};

/// As scalar::deviance_of.
Term deviance_of(Value y, Value target, float power) {
  y = clamp(y, LossOptions::log_mean_bound);
  const Value pull = target * exp_of(splat(1 - power) * y);
  const Value push = exp_of(splat(2 - power) * y);
  const Value gap = log_of(hn::Max(target, splat(1e-30F))) - y;
  const auto rise = [gap](float rate) {
    return rate == 0 ? gap : expm1_of(splat(rate) * gap) / splat(rate);
  };
  const Value half =
      if_positive(target, pull * rise(1 - power) - push * rise(2 - power), push / splat(2 - power));
  return {half + half, splat(2) * (push - pull)};
}

Value mean_over_outputs(const op::Loss& op, std::size_t sample, Value factor) {
  const Value outputs = splat(static_cast<float>(op.outputs.rows));
  const Value total = sum_down_rows(op.outputs.rows, [&](std::size_t row) {
    const Value y = load(op.outputs, row, sample);
    const Value target = target_of(op, row, sample, 2);
    const Value error = y - target;
    const auto with_slope = [&](Value loss, Value slope) {
      if (op.gradient) store(slope * factor / outputs, at(op.gradient, row, sample));
      return loss;
    };
    if (op.loss.type == LossKind::binary_cross_entropy) {
      const Value softplus = if_positive(y, y, splat(0)) + log1p_of(exp_of(hn::Neg(hn::Abs(y))));
      return with_slope(softplus - y * target, sigmoid_of(y) - target);
    }
    if (op.loss.type == LossKind::mean_absolute_error) {
      return with_slope(hn::Abs(error),
                        hn::IfThenZeroElse(error == splat(0), hn::CopySignToAbs(splat(1), error)));
    }
    if (op.loss.type == LossKind::quantile) {
      const float level = op.loss.quantile_of(row);
      const Value slope = hn::IfThenZeroElse(error == splat(0),
                                             if_positive(error, splat(1 - level), splat(-level)));
      return with_slope(slope * error, slope);
    }
    if (op.loss.has_log_link()) {
      const Term term = deviance_of(y, target, static_cast<float>(op.loss.variance_power()));
      return with_slope(term.loss, term.slope);
    }
    if (op.loss.type == LossKind::huber) {
      const Value clipped = clamp(error, static_cast<float>(op.loss.delta));
      return with_slope(clipped * fma(clipped, splat(-0.5F), error), clipped);
    }
    return with_slope(error * error, error + error);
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
