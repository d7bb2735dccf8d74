// BatchNorm, whose sums run along the lanes, and LayerNorm, whose sums run down the rows.

HWY_INLINE Value load(const Matrix& matrix, std::size_t row, std::size_t column) {
  return load(at(matrix, row, column));
}

/// Element `index` of a (1, n) matrix.
inline float& element(const Matrix& vector, std::size_t index) { return *at(vector, 0, index); }

/// The value for the row that holds a block's `offset`.
HWY_INLINE Value of_row(const float* values, std::size_t offset) {
  return splat(values[offset / panel]);
}

/// Writes the band's mean and variance, and moves the running ones towards them.
void measure(const op::BatchNorm& op, const Band& band, float* mean, float* variance) {
  const auto n = static_cast<float>(band.columns);
  const RowValues sums = sum_along_lanes(band, [&](const Block& block) {
    return [x = block.in(op.normalize.input)](std::size_t i) { return load(x + i); };
  });
  for (std::size_t row = 0; row < band.rows; ++row) mean[row] = sums[row] / n;
  const RowValues squares = sum_along_lanes(band, [&](const Block& block) {
    return [=, x = block.in(op.normalize.input)](std::size_t i) {
      const Value offset = load(x + i) - of_row(mean, i);
      return offset * offset;
    };
  });
  for (std::size_t row = 0; row < band.rows; ++row) {
    variance[row] = squares[row] / n;
    float& running_mean = element(op.running_mean, band.row + row);
    float& running_variance = element(op.running_variance, band.row + row);
    running_mean += op.momentum * (mean[row] - running_mean);
    running_variance += op.momentum * (squares[row] / (n - 1) - running_variance);
  }
}

void execute(Context& context, const op::BatchNorm& op) {
  const op::Normalize& norm = op.normalize;
  for_each_band(context, norm.input.first_columns(context.step.samples), 8, [&](const Band& band) {
    float* const mean = &element(norm.mean, band.row);
    RowValues variance{};
    if (op.uses_batch(band.columns)) {
      measure(op, band, mean, variance.data());
    } else {
      std::copy_n(&element(op.running_mean, band.row), band.rows, mean);
      std::copy_n(&element(op.running_variance, band.row), band.rows, variance.data());
    }
    RowValues factor{};
    for (std::size_t row = 0; row < band.rows; ++row) {
      const float inverse_deviation = 1 / std::sqrt(variance[row] + norm.epsilon);
      element(norm.inverse_deviation, band.row + row) = inverse_deviation;
      factor[row] = inverse_deviation * element(norm.scale, band.row + row);
    }
    const float* const shift = &element(norm.shift, band.row);
    band.for_each_block([&](const Block& block) {
      for_each_vector(block, [=, x = block.in(norm.input), y = block.in(norm.output),
                              f = factor.data()](std::size_t i) {
        store(fma(load(x + i) - of_row(mean, i), of_row(f, i), of_row(shift, i)), y + i);
      });
    });
  });
}

struct NormGradients {
  RowValues scale, shift;
};

/// The parameters' gradients for a band, stored if they are wanted. `standard_for(block)` gives the
/// normalised input as a function of the offset.
template <class Op, class StandardFor>
HWY_INLINE NormGradients sum_norm_gradients(const Op& op, const Band& band,
                                            const StandardFor& standard_for) {
  const auto times_standard = [&](const Block& block) {
    return [g = block.in(op.gradient), standard = standard_for(block)](std::size_t i) {
      return load(g + i) * standard(i);
    };
  };
  const auto alone = [&](const Block& block) {
    return [g = block.in(op.gradient)](std::size_t i) { return load(g + i); };
  };
  const NormGradients sums{sum_along_lanes(band, times_standard), sum_along_lanes(band, alone)};
  if (op.scale_gradient)
    std::copy_n(sums.scale.data(), band.rows, &element(op.scale_gradient, band.row));
  if (op.shift_gradient)
    std::copy_n(sums.shift.data(), band.rows, &element(op.shift_gradient, band.row));
  return sums;
}

void execute(Context& context, const op::BatchNormGradient& op) {
  const op::Normalize& norm = op.forward.normalize;
  const std::size_t samples = context.step.samples;
  // With constant statistics, no sample's gradient depends on the others.
  const float share = op.forward.uses_batch(samples) ? 1 / static_cast<float>(samples) : 0;
  for_each_band(context, op.gradient.first_columns(samples), 10, [&](const Band& band) {
    const float* const mean = &element(norm.mean, band.row);
    const float* const inverse_deviation = &element(norm.inverse_deviation, band.row);
    const auto standard_for = [&](const Block& block) {
      return [=, x = block.in(norm.input)](std::size_t i) {
        return (load(x + i) - of_row(mean, i)) * of_row(inverse_deviation, i);
      };
    };
    NormGradients means = sum_norm_gradients(op, band, standard_for);
    RowValues factor{};
    for (std::size_t row = 0; row < band.rows; ++row) {
      means.scale[row] *= share;
      means.shift[row] *= share;
      factor[row] = inverse_deviation[row] * element(norm.scale, band.row + row);
    }
    band.for_each_block([&](const Block& block) {
      for_each_vector(
          block, [&, g = block.in(op.gradient), standard = standard_for(block)](std::size_t i) {
            const Value common =
                fma(standard(i), of_row(means.scale.data(), i), of_row(means.shift.data(), i));
            store((load(g + i) - common) * of_row(factor.data(), i), g + i);
          });
    });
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
  for_each_band(context, op.gradient.first_columns(context.step.samples), 6, [&](const Band& band) {
    sum_norm_gradients(op, band, [&](const Block& block) {
      return [&, block](std::size_t i) {
        return standard(block.row + i / panel, block.column + i % panel);
      };
    });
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
