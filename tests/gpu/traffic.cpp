// What only the stand-in can show: the calls that a run makes, and GPUs that are small or broken.

#include <fmt/format.h>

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
constexpr std::size_t noise_inputs = long_sum;
constexpr std::size_t noise_bytes = noise_rows * noise_inputs * sizeof(float);

Outcome train_linear(Backend& backend, int epochs, const std::string& dtype = "float32") {
  const std::string config =
      R"({"layers": [{"type": "Linear", "out_features": 2}], "train": {"batch_size": 8, "epochs": )" +
      std::to_string(epochs) + "}}";
  return train_on_noise(in_dtype(config, dtype), noise_rows, noise_inputs, backend);
}

// The config must ask for two epochs and a batch of 4. A third epoch is then graphs alone.
std::size_t launches_in_a_step(const std::string& config) {
  constexpr std::size_t steps = 64;
  const auto launches = [&](const std::string& epochs) {
    stand_in::State& state = stand_in_state() = {};
    std::ignore = train_on_noise(replaced(config, R"("epochs": 2)", R"("epochs": )" + epochs),
                                 4 * steps, 14, *gpu());
    return state.plain_launches + state.replayed_launches;
  };
  return (launches("3") - launches("2")) / steps;
}

std::string dense_layers(std::size_t count, const std::string& optimizer) {
  std::string layers;
  for (std::size_t i = 1; i < count; ++i)
    layers += R"({"type": "Linear", "out_features": 8}, "GELU", )";
  return fmt::format(R"({{"layers": [{}{{"type": "Linear", "out_features": 3}}], "optimizer": "{}",
      "train": {{"epochs": 2, "batch_size": 4}}}})",
                     layers, optimizer);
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
    CHECK(state.stream_waits - two.stream_waits == 1);      // to read the loss
    CHECK(state.copied_bytes - two.copied_bytes < noise_bytes / 20);
  }

  TEST_CASE_FIXTURE(FreshGpu, "rows that do not fit are fed in chunks, with the same bytes") {
    const Outcome resident = train_linear(*gpu(), 3);
    const auto backend = gpu();
    state.memory_bytes = 2 * noise_bytes;  // The network's slab takes about half of it.
    state.copied_bytes = 0;
    CHECK(train_linear(*backend, 3).tensors == resident.tensors);
    CHECK(state.copied_bytes > 3 * noise_bytes);
  }

  TEST_CASE("a small dense layer takes three launches, and Muon's layers share theirs") {
    CHECK(launches_in_a_step(dense_layers(2, "Adam")) == 7);
    CHECK(launches_in_a_step(dense_layers(4, "Adam")) == 7 + 2 * 3);
    CHECK(launches_in_a_step(dense_layers(2, "Muon")) == 27);
    CHECK(launches_in_a_step(dense_layers(4, "Muon")) == 27 + 2 * 4);
  }

  TEST_CASE_FIXTURE(FreshGpu, "a small network takes one slab, and all networks share one handle") {
    std::ignore = train_on_noise(config_with_everything(12, 4), 40, 14, *gpu());
    CHECK(state.allocations == 3 + 2 + 1);  // The others are its rows' three arrays, and the bays.
    CHECK(state.library_products == 0);
    for (int i = 0; i < 3; ++i) std::ignore = train_linear(*gpu(), 1);
    CHECK(state.library_products > 0);
    CHECK(state.handles <= 1);  // An earlier test may have made it.
  }

  TEST_CASE_FIXTURE(FreshGpu, "a product that cuBLASLt refuses runs in float32") {
    const Outcome exact = train_linear(*gpu(), 1);
    state = {.has_bfloat16 = false};
    CHECK(train_linear(*gpu(), 1, "bfloat16").tensors == exact.tensors);
    CHECK(state.library_products > 0);
    for (const char* dtype : {"float32", "tf32", "bfloat16"}) {
      state = {.refuses_products = true};
      check_close(train_linear(*gpu(), 1, dtype), exact);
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
                "too little memory: the run needs another 4.2 MB, and 1.0 MB are free");
    check_gives({.has_library = false}, "the GPU failed: cuBLASLt");
    check_gives({.is_lost = true}, "the GPU failed");
  }
}

}  // namespace
}  // namespace vnet::test
