// The stand-in takes a product's sums in a plain loop. Here the host's threads stand in for a
// block, to check how a tile shares them out.

#include <barrier>
#include <thread>

#include "vnet/engine/compute/cuda/kernels/multiply.hpp"
#include "vnet/engine/compute/cuda/kernels/tile.hpp"

#include "gpu.hpp"

namespace vnet::test {
namespace {

using PlainProduct = cuda::kernel::Multiply<cuda::kernel::NoEpilogue>;

void run_as_tiles(const std::vector<PlainProduct>& products) {
  const auto shared = std::make_unique<cuda::tile::SharedMemory>();
  std::barrier barrier(cuda::tile::threads);
  const auto wait = [&] { barrier.arrive_and_wait(); };
  std::vector<std::jthread> block;
  for (unsigned thread = 0; thread < cuda::tile::threads; ++thread) {
    block.emplace_back([&, thread] {
      for (const PlainProduct& product : products) {
        for (std::size_t index = 0; index < cuda::tile::count_in(product); ++index) {
          cuda::tile::run(product, index, thread, *shared, wait);
          wait();
        }
      }
    });
  }
}

TEST_CASE("tiles give every sum of a product, in each layout and at ragged sizes" *
          doctest::test_suite("stand-in")) {
  constexpr std::size_t rows = 33, columns = 17, terms = 131;
  // Small whole numbers add up exactly in any order.
  std::vector<float> left(rows * terms), right(columns * terms);
  for (std::size_t i = 0; i < left.size(); ++i) left[i] = static_cast<float>(i * i % 13);
  for (std::size_t i = 0; i < right.size(); ++i) right[i] = static_cast<float>(i * 5 % 7);
  std::vector<float> results(6 * rows * columns, NAN);
  std::vector<PlainProduct> products;
  for (const cuda::Lines& a : {cuda::Lines{left.data(), terms, 1}, {left.data(), 1, rows}, {}}) {
    for (const cuda::Lines& b : {cuda::Lines{right.data(), terms, 1}, {right.data(), 1, columns}})
      products.push_back({{rows, columns, terms, a, b},
                          {&results[products.size() * rows * columns], rows, columns, rows},
                          {}});
  }
  run_as_tiles(products);

  std::vector<float> expected;
  for (const PlainProduct& product : products) {
    for (std::size_t i = 0; i < rows * columns; ++i) {
      float& sum = expected.emplace_back();
      for (std::size_t k = 0; k < terms; ++k)
        sum += product.left(i % rows, k) * product.right(i / rows, k);
    }
  }
  CHECK((results == expected));
}

}  // namespace
}  // namespace vnet::test
