// Prints the float32 GFLOP/s that the given number of threads reach on multiply-adds alone.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t rounds = 20'000'000;
// More independent sums than two units with a latency of four can have in flight.
constexpr std::size_t sums = 12;

using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

// Returns the number of operations.
template <class Vector>
[[gnu::always_inline]] inline double multiply_add() {
  volatile float unknown = 0.5F;  // so that the compiler can neither merge the sums nor drop them
  const Vector factor = Vector{} + unknown;
  std::array<Vector, sums> values{};
  for (Vector& value : values) value += unknown;
  for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& value : values) value = value * factor + factor;
  }
  for (const Vector& value : values) unknown = value[0] + value[1];
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  return 2.0 * rounds * sums * lanes;
}

[[gnu::target("avx2,fma")]] double with_avx2() { return multiply_add<Floats8>(); }
[[gnu::target("avx512f")]] double with_avx512() { return multiply_add<Floats16>(); }

double gflops(double (*work)(), std::size_t threads) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(work);
  const double operations = work() * static_cast<double>(threads);
  helpers.clear();
  return operations /
         std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  const std::span words(argv, argc);
  if (words.size() != 3) {
    std::cerr << "usage: vnet-peak avx2|avx512 THREADS\n";
    return 2;
  }
  const auto work = std::string(words[1]) == "avx512" ? with_avx512 : with_avx2;
  double best = 0;
  for (int attempt = 0; attempt < 10; ++attempt)
    best = std::max(best, gflops(work, std::stoul(words[2])));
  std::cout << best << '\n';
}
