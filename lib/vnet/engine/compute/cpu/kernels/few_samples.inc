// The products for a batch so small that most lanes would idle along the samples. Here the vectors
// run along the features instead. Each sum keeps its order, and so its bytes.

void affine_along_outputs(Context& context, const op::Affine& op) {
  const Product product{.left = op.input, .right = op.weights, .rows = context.step.samples};
  multiply<Left::transposed>(context, product, [&](const Block& block, const float* values) {
    const Block turned{block.column, block.columns, block.row, block.rows};
    float* const output = turned.in(op.output);
    const float* const bias = op.bias ? block.in(op.bias) : nullptr;
    for (std::size_t sample = 0; sample < block.rows; ++sample) {
      for (std::size_t i = 0; i < block.columns; ++i) {
        const float sum = values[sample * panel + i];
        output[i * panel + sample] = bias != nullptr ? sum + bias[i] : sum;
      }
    }
    apply_epilogue(op, turned);
  });
}

/// For one sample. The weights are transposed on the way, four outputs at a time.
void input_gradient_along_inputs(Context& context, const op::InputGradient& op) {
  const std::size_t outputs = op.weights.columns;
  const Matrix result = op.input_gradient.first_columns(1);
  for_each_block(context, result, outputs / 2, [&](const Block& block) {
    constexpr std::size_t vectors = panel / lanes;
    Value sums[vectors];  // NOLINT(*-avoid-c-arrays): only these stay in registers
    for (Value& sum : sums) sum = splat(0);
    for (std::size_t k = 0; k < outputs; k += 4) {
      const float* const weights = at(op.weights, block.row, k);
      const float* const gradient = at(op.output_gradient, k, 0);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < vectors; ++v) {
        transpose_quads([=](std::size_t lane) { return weights + (v * lanes + lane) * panel; },
                        [&](std::size_t j, Value column) {
                          if (k + j < outputs)
                            sums[v] = fma(column, splat(gradient[j * panel]), sums[v]);
                        });
      }
    }
    alignas(64) RowValues by_row;
    for (std::size_t v = 0; v < vectors; ++v) store(sums[v], &by_row[v * lanes]);
    for (std::size_t row = 0; row < block.rows; ++row) block.in(result)[row * panel] = by_row[row];
    if (op.then) apply(*op.then, block);
  });
}

/// For one sample, a weight's gradient is a single product, cheaper to redo than to pass on. Each
/// panel is then one run through memory.
void update_from_one_sample(Context& context, const op::ParameterGradient& op) {
  const UpdateRule& rule = context.step.update;
  // One core has just read all these weights going forward, so sharing them first has to move them.
  constexpr std::size_t cycles_to_move_a_vector = 3;
  for_each_panel(context, op.weights.value, cycles_per_vector(rule) - cycles_to_move_a_vector,
                 [&](const Block& block) {
                   update_with(
                       rule, op.weights, block,
                       [x = op.input.data, dy = at(op.scratch, 0, block.column)](std::size_t i) {
                         return fma(splat(x[i / panel * panel]), load(dy + i % panel), splat(0));
                       });
                 });
}
