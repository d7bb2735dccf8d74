#include "vnet/core/digest.hpp"
#include "vnet/data/features/bins.hpp"
#include "vnet/engine/compute/cpu/cpu_backend.hpp"
#include "vnet/engine/nn/factory.hpp"

#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

Tensor column(Tensor values) { return values.reshape({-1, 1}); }

TEST_CASE("a number's vector adds up the steps from its anchor, and a category's is its row") {
  const Tensors tables{{"0.steps", column({1, 10, 100})}, {"0.categories", Tensor{{5, 6}, {7, 8}}}};
  Sequential network = make_network(
      spec_of(R"({"layers": [{"type": "Embedding", "number_width": 1, "category_width": 2}]})")
          .layers,
      {.inputs = 3,
       .saved = &tables,
       .routes = {{Route::Kind::number, 3, 1}, {}, {Route::Kind::category, 2}}});
  CHECK(network.forward({{0, 9, 0}, {0.5F, 9, 1}, {1, 9, -1}, {2.25F, 9, 1}, {3, 9, 1}}) ==
        Array{{-1, 9, 5, 6}, {-0.5F, 9, 7, 8}, {0, 9, 0, 0}, {35, 9, 7, 8}, {110, 9, 7, 8}});
  network.backward(Array{{1, 0, 1, 2}, {2, 0, 1, 2}, {4, 0, 1, 2}, {8, 0, 1, 2}, {16, 0, 1, 2}});
  CHECK(network.grads().at("0.steps") == column({-2, 24, 18}));
  CHECK(network.grads().at("0.categories") == Tensor{{1, 2}, {3, 6}});
}

TEST_CASE("embeddings, gains and averaging agree with blas, and have the same bytes everywhere") {
  const auto blas = make_backend({BackendKind::blas, 1});
  for (const cpu::Kernels& kernels : cpu::supported_kernels()) {
    for (const std::size_t threads : {1, 3}) {
      Digest digest;
      for (const auto& [width, batch] : {std::pair(1, 1), {4, 7}, {16, 32}, {19, 150}}) {
        CAPTURE(width);
        const std::string config = config_with_embedding(width, batch);
        const Outcome found =
            train_on_noise(config, 2 * batch + 1, 14, *cpu::make_backend(kernels, threads));
        check_close(found, train_on_noise(config, 2 * batch + 1, 14, *blas));
        for (const auto& [name, tensor] : found.tensors) digest.add_values(tensor);
      }
      CHECK(digest.hex() == "2a6f556469ed888e");
    }
  }
}

TEST_CASE("an Embedding can leave the statistics out") {
  Sequential network =
      make_network(spec_of(R"({"layers": [{"type": "Embedding", "statistics": false}]})").layers,
                   {.inputs = 4, .routes = std::vector<Route>(4), .target_encodings = 2});
  CHECK(network.forward({{1, 2, 3, 4}, {5, 6, 7, 8}}) == Array{{1, 2}, {5, 6}});
  const std::string config = without_statistics(config_with_embedding(4, 7));
  check_close(train_on_noise(config, 15, 13, *make_backend({BackendKind::cpu, 2})),
              train_on_noise(config, 15, 13, *make_backend({BackendKind::blas, 1})));
}

TEST_CASE("an Embedding must be the first layer") {
  check_refused(Failure::usage, {"layers[1]", "first layer"},
                [] { std::ignore = network_of(R"(["ReLU", "Embedding"])", 2); });
}

TEST_CASE("the bins of a large column cover all keys that take turns in its rows") {
  std::vector<double> values(200'000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i % 4);
  CHECK(fit_edges(values, 8) == std::vector<double>{0, 1, 2, 3});
}

TEST_CASE("bins follow the values, and leave room beside a very common one") {
  const auto edges_of = [](const std::vector<double>& values, std::size_t bins) {
    return fit_edges(values, bins);
  };
  CHECK(edges_of({1, 0, 1, 0}, 8).empty());
  CHECK(edges_of({3, 1, 2, 2}, 8) == std::vector<double>{1, 2, 3});
  std::vector<double> sparse(900);
  for (int i = 1; i <= 90; ++i) sparse.push_back(i);
  CHECK(edges_of(sparse, 4) == std::vector<double>{0, 30, 60, 90});

  std::vector<double> many(100'001);
  std::iota(many.rbegin(), many.rend(), 0);
  const std::vector<double> halves = edges_of(many, 2);
  CHECK(distance(std::vector<float>(halves.begin(), halves.end()),
                 std::vector<float>{0, 50'000, 100'000}) < 5);

  const std::vector<double> edges{0, 30, 40};
  for (const auto& [value, position] :
       {std::pair(-5.0, 0.0), {15, 0.5}, {30, 1}, {40, 2}, {1e300, 2}})
    CHECK(position_among(edges, value) == position);
}

}  // namespace
}  // namespace vnet::test
