// BatchNorm, whose sums run along the lanes, and LayerNorm, whose sums run down the rows.

HWY_INLINE Value load(const Matrix& matrix, std::size_t row, std::size_t column) {
  return load(at(matrix, row, column));
}

/// Element `index` of a (1, n) matrix.
inline float& element(const Matrix& vector, std::size_t index) { return *at(vector, 0, index); }

void execute(Context& context, const op::BatchNorm& op) {
  const std::size_t samples = context.step.samples;
  const auto n = static_cast<float>(samples);
  for_each_feature(context, op.normalize.input, 8, [&](std::size_t feature) {
    const op::Normalize& norm = op.normalize;
    const Matrix input = norm.input;
    const Matrix output = norm.output;
    float& running_mean = element(op.running_mean, feature);
    float& running_variance = element(op.running_variance, feature);
    float mean = running_mean;
    float variance = running_variance;
    if (op.uses_batch(samples)) {
      mean = sum_along_lanes(samples, [&](std::size_t s) { return load(input, feature, s); }) / n;
      variance = sum_along_lanes(samples,
                                 [&](std::size_t s) {
                                   const Value offset = load(input, feature, s) - splat(mean);
                                   return offset * offset;
                                 }) /
                 n;
      running_mean += op.momentum * (mean - running_mean);
      running_variance += op.momentum * (variance * (n / (n - 1)) - running_variance);
    }
    const float inverse_deviation = 1 / std::sqrt(variance + norm.epsilon);
    element(norm.mean, feature) = mean;
    element(norm.inverse_deviation, feature) = inverse_deviation;
    const Value factor = splat(inverse_deviation * element(norm.scale, feature));
    const Value shift = splat(element(norm.shift, feature));
    for (std::size_t s = 0; s < samples; s += lanes) {
      store(fma(load(input, feature, s) - splat(mean), factor, shift), at(output, feature, s));
    }
  });
}

struct NormSums {
  float scale_gradient, shift_gradient;
};

/// The parameters' gradients for one feature, stored if they are wanted.
template <class Op, class Standard>
HWY_INLINE NormSums sum_norm_gradients(const Op& op, std::size_t feature, std::size_t samples,
                                       const Standard& standard) {
  const auto gradient = [&](std::size_t s) { return load(op.gradient, feature, s); };
  const NormSums sums{
      sum_along_lanes(samples, [&](std::size_t s) { return gradient(s) * standard(s); }),
      sum_along_lanes(samples, gradient)};
  if (op.scale_gradient) element(op.scale_gradient, feature) = sums.scale_gradient;
  if (op.shift_gradient) element(op.shift_gradient, feature) = sums.shift_gradient;
  return sums;
}

void execute(Context& context, const op::BatchNormGradient& op) {
  const std::size_t samples = context.step.samples;
  // With constant statistics, no sample's gradient depends on the others.
  const float share = op.forward.uses_batch(samples) ? 1 / static_cast<float>(samples) : 0;
  for_each_feature(context, op.gradient, 10, [&](std::size_t feature) {
    const op::Normalize& norm = op.forward.normalize;
    const Matrix input = norm.input;
    const Matrix gradient = op.gradient;
    const Value mean = splat(element(norm.mean, feature));
    const Value inverse_deviation = splat(element(norm.inverse_deviation, feature));
    const auto standard = [&](std::size_t s) {
      return (load(input, feature, s) - mean) * inverse_deviation;
    };
    const NormSums sums = sum_norm_gradients(op, feature, samples, standard);
    const Value factor = inverse_deviation * splat(element(norm.scale, feature));
    for (std::size_t s = 0; s < samples; s += lanes) {
      const Value common =
          fma(standard(s), splat(sums.scale_gradient * share), splat(sums.shift_gradient * share));
      store((load(gradient, feature, s) - common) * factor, at(gradient, feature, s));
    }
  });
}

void execute(Context& context, const op::LayerNorm& op) {
  const op::Normalize& norm = op.normalize;
  const std::size_t features = norm.input.rows;
  const Value n = splat(static_cast<float>(features));
  for_each_sample_vector(context, norm.input, 10, [&](std::size_t s) {
    const Value mean =
        sum_down_rows(features, [&](std::size_t f) { return load(norm.input, f, s); }) / n;
    const auto offset = [&](std::size_t f) { return load(norm.input, f, s) - mean; };
    const Value variance =
        sum_down_rows(features, [&](std::size_t f) { return offset(f) * offset(f); }) / n;
    const Value inverse_deviation = splat(1) / hn::Sqrt(variance + splat(norm.epsilon));
    store(mean, at(norm.mean, 0, s));
    store(inverse_deviation, at(norm.inverse_deviation, 0, s));
    for (std::size_t f = 0; f < features; ++f) {
      store(fma(offset(f) * inverse_deviation, splat(element(norm.scale, f)),
                splat(element(norm.shift, f))),
            at(norm.output, f, s));
    }
  });
}

void execute(Context& context, const op::LayerNormGradient& op) {
  const op::Normalize& norm = op.forward.normalize;
  const std::size_t features = norm.input.rows;
  const auto standard = [&](std::size_t f, std::size_t s) {
    return (load(norm.input, f, s) - load(norm.mean, 0, s)) * load(norm.inverse_deviation, 0, s);
  };
  for_each_feature(context, op.gradient, 6, [&](std::size_t f) {
    sum_norm_gradients(op, f, context.step.samples, [&](std::size_t s) { return standard(f, s); });
  });

  const Value n = splat(static_cast<float>(features));
  for_each_sample_vector(context, op.gradient, 12, [&](std::size_t s) {
    const auto scaled = [&](std::size_t f) {
      return load(op.gradient, f, s) * splat(element(norm.scale, f));
    };
    const Value mean = sum_down_rows(features, scaled) / n;
    const Value along =
        sum_down_rows(features, [&](std::size_t f) { return scaled(f) * standard(f, s); }) / n;
    for (std::size_t f = 0; f < features; ++f) {
      store((scaled(f) - fma(standard(f, s), along, mean)) * load(norm.inverse_deviation, 0, s),
            at(op.gradient, f, s));
    }
  });
}
