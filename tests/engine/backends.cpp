#include <limits>

#include "vnet/core/digest.hpp"
#include "vnet/engine/compute/cpu/cpu_backend.hpp"

#include "support/networks.hpp"
#include "support/references.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

TEST_CASE("cpu agrees with blas on random shapes, on every instruction set") {
  std::vector<std::unique_ptr<Backend>> backends;
  for (const cpu::Kernels& kernels : cpu::supported_kernels())
    backends.push_back(cpu::make_backend(kernels, 1));
  check_against_blas(backends);
}

TEST_CASE("cpu agrees with blas when products are split into bands") {
  const std::string config =
      R"({"layers": [{"type": "Linear", "out_features": 150}, "Tanh", {"type": "Linear", "out_features": 3}],
                                 "train": {"epochs": 1, "batch_size": 700}})";
  check_close(train_on_noise(config, 700, 300, *make_backend({})),
              train_on_noise(config, 700, 300, *make_backend({BackendKind::blas})));
}

TEST_CASE("the bytes are those of every other machine, at any thread count and vector width") {
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    for (const std::size_t threads : {1, 2, 5}) {
      CAPTURE(kernels.name);
      CAPTURE(threads);
      const auto backend = cpu::make_backend(kernels, threads);
      Digest digest;
      for (const std::size_t batch : {3, 7, 150}) {
        for (const auto& [name, tensor] :
             train_on_noise(config_with_everything(131, batch), 2 * batch + 1, 70, *backend)
                 .tensors)
          digest.add_values(tensor);
      }
      CHECK(digest.hex() == "1d9c8e9c2f335b6b");
    }
  }
}

TEST_CASE("an update fused into the product gives the bytes of a stored gradient") {
  const std::string fused = config_with_everything(40, 20);
  const std::string stored =
      replaced(fused, R"("type": "AdamW")", R"("type": "AdamW", "clip_norm": 1e9)");
  const auto backend = make_backend({});
  CHECK(train_on_noise(fused, 50, 9, *backend).tensors ==
        train_on_noise(stored, 50, 9, *backend).tensors);
}

TEST_CASE("the caller keeps its denormals") {
  std::ignore = train_on_noise(config_with_everything(4, 4), 8, 2, *make_backend({}));
  volatile float smallest = std::numeric_limits<float>::min();
  CHECK(smallest / 2 > 0);
}

}  // namespace
}  // namespace vnet::test
