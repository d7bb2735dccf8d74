#include "vnet/core/error.hpp"

#include "gpu.hpp"
#include "support/networks.hpp"
#include "support/references.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

Outcome on_cpu(const std::string& config, std::size_t rows, std::size_t inputs) {
  return train_on_noise(config, rows, inputs, *make_backend({.threads = 1}));
}

TEST_CASE("cuda agrees with blas on random shapes") {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(gpu());
  check_against_blas(backends);
}

TEST_CASE(
    "every operation agrees with cpu over enough steps to be replayed, and repeats its bytes") {
  for (const auto& [config, rows] : {std::pair(config_with_everything(12, 4), 282),
                                     {config_with_everything(70, 50), 101},
                                     {config_with_muon(21, 40), 101},
                                     {config_with_embedding(3, 4), 282},
                                     {config_with_embedding(19, 50), 101},
                                     {replaced(config_with_embedding(3, 20), R"("Embedding",)",
                                               R"("Embedding", "sparse": true,)"),
                                      282},
                                     {without_statistics(config_with_embedding(3, 4)), 282}}) {
    CAPTURE(config);
    const Outcome found = train_on_noise(config, rows, 14, *gpu());
    check_close(found, on_cpu(config, rows, 14));
    CHECK(found.tensors == train_on_noise(config, rows, 14, *gpu()).tensors);
  }
}

TEST_CASE("products on cuBLASLt agree with cpu, also those of one row or column") {
  const std::string one_output =
      R"({"layers": [{"type": "Linear", "out_features": 1}], "loss": "MSE",
      "optimizer": {"type": "SGD", "learning_rate": 1e-4}, "train": {"epochs": 3, "batch_size": 1030}})";
  // Every epoch ends with a batch of one row.
  for (const std::string& config : {one_output, config_with_everything(9, long_sum)}) {
    CAPTURE(config);
    const Outcome expected = on_cpu(config, long_sum + 1, long_sum);
    check_close(train_on_noise(config, long_sum + 1, long_sum, *gpu()), expected);
    for (const char* dtype : {"tf32", "bfloat16"}) {
      CHECK(train_on_noise(in_dtype(config, dtype), long_sum + 1, long_sum, *gpu()).loss ==
            doctest::Approx(expected.loss).epsilon(1e-2));
    }
  }
}

// The stand-in has no grid.
TEST_CASE("every element of a large matrix is updated, although a thread takes several" *
          doctest::skip(!on_this_gpu().empty())) {
  const std::string config =
      R"({"layers": [{"type": "Linear", "out_features": 4099}], "loss": "MSE",
      "optimizer": {"type": "SGD", "learning_rate": 1, "clip_norm": 100},
      "train": {"epochs": 1, "batch_size": 2}})";
  check_close(train_on_noise(config, 2, long_sum, *gpu()), on_cpu(config, 2, long_sum));
}

TEST_CASE("bfloat16 and tf32 come near float32, and the weights keep all their bits") {
  const auto in = [&](const std::string& dtype) {
    return train_on_noise(in_dtype(config_with_everything(16, 64), dtype), 256, long_sum, *gpu());
  };
  const Outcome exact = in("float32");
  const Outcome narrow = in("bfloat16");
  CHECK(in("tf32").loss == doctest::Approx(exact.loss).epsilon(1e-3));
  CHECK(narrow.loss == doctest::Approx(exact.loss).epsilon(1e-2));
  CHECK(narrow.tensors != exact.tensors);
  CHECK(std::ranges::any_of(narrow.tensors.at("0.weight").storage(), [](float weight) {
    return std::bit_cast<std::uint32_t>(weight) % 0x10000 != 0;
  }));
}

TEST_CASE("Muon's products stay in float32 whatever the step's precision") {
  const auto stepped = [](Precision precision) {
    const std::unique_ptr<Backend> backend = gpu();
    std::vector<Buffer> buffers;
    const auto matrix = [&](std::size_t rows) {
      return buffers.emplace_back(backend->allocate(rows, 8)).matrix;
    };
    const op::Muon muon{{matrix(long_sum), matrix(long_sum), matrix(long_sum), {}},
                        3,
                        matrix(long_sum),
                        matrix(long_sum),
                        {},
                        matrix(8),
                        matrix(8)};
    Random random(1);
    Array values = random_array(long_sum, 8, random);
    backend->write(values.data(), HostOrder::same, muon.slot.gradient);
    const std::vector<Operation> operations{muon};
    backend->begin({.samples = 1, .muon = {.rate = 1}, .precision = precision});
    backend->run(operations);
    backend->read(muon.slot.value, HostOrder::same, values.data());
    return values;
  };
  const Array exact = stepped(Precision::float32);
  CHECK(exact(0, 0) != 0);
  CHECK((stepped(Precision::bfloat16) == exact));
}

TEST_CASE("a ReLU passes NaN on, so that divergence shows") {
  const std::unique_ptr<Backend> backend = gpu();
  const auto filled = [&](float value) {
    auto buffer = backend->allocate(2, 2);
    backend->write(std::array{value, value, value, value}.data(), HostOrder::transposed,
                   buffer.matrix);
    return buffer;
  };
  const auto input = filled(NAN);
  const auto weights = filled(1);
  const auto output = filled(0);
  const std::vector<Operation> operations{
      op::Affine{input.matrix,
                 weights.matrix,
                 {},
                 output.matrix,
                 op::Activate{{ActivationKind::relu}, output.matrix, output.matrix}}};
  backend->begin({.samples = 2});
  backend->run(operations);
  std::array<float, 4> found{};
  backend->read(output.matrix, HostOrder::transposed, found.data());
  CHECK(std::ranges::all_of(found, [](float value) { return std::isnan(value); }));
}

TEST_CASE("divergence is placed at the step at which cpu finds it") {
  const std::string config = R"({"layers": [{"type": "Linear", "out_features": 1}], "loss": "MSE",
      "optimizer": {"learning_rate": 1e6}, "train": {"batch_size": 2}})";
  try {
    std::ignore = on_cpu(config, 200, 3);
    FAIL("it did not diverge");
  } catch (const Error& expected) {
    check_refused(Failure::diverged, {expected.what()},
                  [&] { std::ignore = train_on_noise(config, 200, 3, *gpu()); });
  }
}

}  // namespace
}  // namespace vnet::test
