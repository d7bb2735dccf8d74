#include "vnet/engine/compute/cpu/cpu_backend.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {

namespace {

bool cpu_has_bfloat16() { return make_backend({})->multiplies_in(Precision::bfloat16); }

struct AffineSizes {
  std::size_t inputs, outputs, samples;
};

// The three products of an affine map. Its values are whole numbers below 8 times `factor`, and
// the samples that are not in use hold NaN.
std::vector<float> affine_products(Backend& backend, AffineSizes sizes, Precision precision,
                                   float factor) {
  const auto [inputs, outputs, samples] = sizes;
  Random random(1);
  std::vector<Buffer> buffers;
  const auto matrix = [&](std::size_t rows, std::size_t columns) {
    std::vector<float> values(rows * (columns + 3), std::nanf(""));
    for (float& value : std::span(values).first(rows * columns))
      value = (static_cast<float>(random.below(15)) - 7) * factor;
    const Matrix made = buffers.emplace_back(backend.allocate(rows, columns + 3)).matrix;
    backend.write(values.data(), HostOrder::transposed, made);
    return made.first_columns(columns);
  };
  const Matrix x = matrix(inputs, samples);
  const Matrix weights = matrix(inputs, outputs);
  const Matrix dy = matrix(outputs, samples);
  const std::array results{matrix(outputs, samples), matrix(inputs, samples),
                           matrix(inputs, outputs)};
  const std::vector<Operation> operations{
      op::Affine{x, weights, {}, results[0]}, op::InputGradient{weights, dy, results[1]},
      op::ParameterGradient{
          x, dy, {weights, results[2], {}, {}}, {}, matrix(samples + 3, outputs)}};
  backend.begin({.samples = samples, .precision = precision});
  backend.run(operations);

  std::vector<float> all;
  for (const Matrix& result : results) {
    all.resize(all.size() + result.rows * result.columns);
    backend.read(result, HostOrder::same, &all[all.size() - result.rows * result.columns]);
  }
  return all;
}

TEST_CASE("bfloat16 rounds operands to the nearest, and adds them in float32") {
  const auto backend = make_backend({});
  for (const AffineSizes sizes :
       {AffineSizes{32, 32, 32}, {33, 47, 65}, {131, 35, 49}, {300, 257, 261}}) {
    CAPTURE(sizes.inputs);
    const std::vector<float> whole = affine_products(*backend, sizes, Precision::float32, 1);
    CHECK(affine_products(*backend, sizes, Precision::bfloat16, 1) == whole);
    // Truncation would take these operands to the next lower value.
    constexpr float nearly_one = 1 - 0x1p-12F;
    const std::vector<float> narrow =
        affine_products(*backend, sizes, Precision::bfloat16, nearly_one);
    CHECK(narrow == (cpu_has_bfloat16()
                         ? whole
                         : affine_products(*backend, sizes, Precision::float32, nearly_one)));
  }
}

TEST_CASE("training in bfloat16 comes near float32, with the same bytes at any thread count") {
  const std::string exact = config_with_everything(131, 150);
  const std::string narrow = replaced(exact, R"("epochs")", R"("dtype": "bfloat16", "epochs")");
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    const auto train = [&](const std::string& config, std::size_t threads) {
      return train_on_noise(config, 301, 70, *cpu::make_backend(kernels, threads));
    };
    const Outcome expected = train(exact, 1);
    const Outcome found = train(narrow, 1);
    CHECK(found.loss == doctest::Approx(expected.loss).epsilon(1e-2));
    CHECK((found.tensors != expected.tensors) == kernels.has_bfloat16);
    CHECK(train(narrow, 3).tensors == found.tensors);
  }
}

}  // namespace

}  // namespace vnet::test
