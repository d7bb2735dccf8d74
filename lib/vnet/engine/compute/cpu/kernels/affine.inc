// The three products of an affine layer, each with its epilogue.

void execute(Context& context, const op::Affine& op) {
  const std::size_t samples = context.step.samples;
  if (samples <= lanes / 2) return affine_along_outputs(context, op);
  const Product product{.left = op.weights,
                        .right = op.input.first_columns(samples),
                        .rows = op.output.rows,
                        .result = op.output,
                        .bias = op.bias};
  multiply<Left::transposed>(context, product,
                             [&](const Block& block, const float*) { apply_epilogue(op, block); });
}

void execute(Context& context, const op::InputGradient& op) {
  if (context.step.samples == 1) return input_gradient_along_inputs(context, op);
  const Product product{.left = op.weights,
                        .right = op.output_gradient.first_columns(context.step.samples),
                        .rows = op.input_gradient.rows,
                        .result = op.input_gradient};
  multiply<Left::as_stored>(context, product, [&](const Block& block, const float*) {
    if (op.then) apply(*op.then, block);
  });
}

/// Stores or applies the bias gradient of one panel of the transposed output gradient.
void sum_bias_gradient(const UpdateRule& rule, const Slot& bias, const Matrix& transposed,
                       std::size_t column) {
  const Block block = Block::of(0, 1, column, transposed.columns);
  alignas(64) std::array<float, panel> scratch;
  float* const sums = bias.gradient ? block.in(bias.gradient) : scratch.data();
  const float* const gradient = block.in(transposed);
  for_each_vector(block, [&](std::size_t lane) {
    store(sum_down_rows(transposed.rows,
                        [=](std::size_t sample) { return load(gradient + sample * panel + lane); }),
          sums + lane);
  });
  if (!bias.gradient) update(rule, bias, block, sums);
}

void execute(Context& context, const op::ParameterGradient& op) {
  const UpdateRule& rule = context.step.update;
  const Matrix gradient = op.output_gradient.first_columns(context.step.samples);
  Matrix transposed = op.scratch;
  transposed.rows = context.step.samples;
  context.pool.for_each(divide_up(gradient.rows, panel),
                        cycles_for(gradient.rows, gradient.columns, 8), [&](std::size_t group) {
                          transpose_rows(gradient, group * panel, transposed);
                          if (op.bias.value)
                            sum_bias_gradient(rule, op.bias, transposed, group * panel);
                        });

  if (gradient.columns == 1 && !op.weights.gradient) return update_from_one_sample(context, op);
  const Product product{.left = op.input,
                        .right = transposed,
                        .rows = op.input.rows,
                        .result = op.weights.gradient,
                        .split_by_columns = true,
                        .finish_cycles = cycles_per_vector(rule)};
  multiply<Left::as_stored>(context, product, [&](const Block& block, const float* values) {
    if (!op.weights.gradient) update(rule, op.weights, block, values);
  });
}
