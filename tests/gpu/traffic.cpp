// What only the stand-in can show: the calls that a run makes, and GPUs that are small or broken.

#include "gpu.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

struct FreshGpu {
  stand_in::State& state = stand_in_state() = {};

  FreshGpu() = default;
  FreshGpu(const FreshGpu&) = delete;
  FreshGpu& operator=(const FreshGpu&) = delete;
  ~FreshGpu() { state = {}; }
};

constexpr std::size_t noise_rows = 1024;
constexpr std::size_t noise_inputs = 512;
constexpr std::size_t noise_bytes = noise_rows * noise_inputs * sizeof(float);

Outcome train_linear(Backend& backend, int epochs, const std::string& dtype = "float32") {
  return train_on_noise(
      R"({"layers": [{"type": "Linear", "out_features": 2}], "train": {"batch_size": 8, "dtype": ")" +
          dtype + R"(", "epochs": )" + std::to_string(epochs) + "}}",
      noise_rows, noise_inputs, backend);
}

TEST_SUITE("stand-in") {
  TEST_CASE_FIXTURE(FreshGpu,
                    "later epochs are graphs alone, send no rows and wait only at their end") {
    std::ignore = train_linear(*gpu(), 2);
    const stand_in::State two = std::exchange(state, {});
    CHECK(two.allocated_bytes == 0);
    std::ignore = train_linear(*gpu(), 3);
    CHECK(state.plain_launches == two.plain_launches);
    CHECK(state.graph_launches - two.graph_launches == 8);  // of 16 steps each
    CHECK(state.stream_waits - two.stream_waits == 2);      // to read the loss, and to clear it
    CHECK(state.copied_bytes - two.copied_bytes < noise_bytes / 20);
  }

  TEST_CASE_FIXTURE(FreshGpu, "rows that do not fit are fed in chunks, with the same bytes") {
    const Outcome resident = train_linear(*gpu(), 3);
    const auto backend = gpu();
    state.memory_bytes = state.allocated_bytes + noise_bytes * 3 / 4;
    state.copied_bytes = 0;
    CHECK(train_linear(*backend, 3).tensors == resident.tensors);
    CHECK(state.copied_bytes > 3 * noise_bytes);
  }

  TEST_CASE_FIXTURE(FreshGpu, "products that cuBLASLt refuses run on vnet's own kernel") {
    for (const char* dtype : {"float32", "bfloat16"}) {
      state = {};
      const Outcome accepted = train_linear(*gpu(), 1, dtype);
      state.refuses_products = true;
      check_close(train_linear(*gpu(), 1, dtype), accepted);
    }
  }

  TEST_CASE_FIXTURE(FreshGpu, "each way in which a GPU falls short has its own message") {
    const auto check_gives = [&](const stand_in::State& pretence, const std::string& message) {
      state = pretence;
      check_refused(Failure::resources, {message},
                    [] { std::ignore = train_linear(*gpu(), 1, "bfloat16"); });
      CHECK(state.allocated_bytes == 0);
    };
    check_gives({.memory_bytes = 0}, "there is no usable NVIDIA GPU");
    check_gives({.memory_bytes = 1'000'000},
                "too little memory: the run needs another 33.6 MB, and 1.0 MB are free");
    check_gives({.has_bfloat16 = false}, "no matrix product for train.dtype");
    check_gives({.has_library = false}, "the GPU failed: cuBLASLt");
    check_gives({.is_lost = true}, "the GPU failed");
  }
}

}  // namespace
}  // namespace vnet::test
