#include "support/made_up.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>

namespace vnet::test {
namespace {

MadeUp six_numbers(std::size_t rows, std::uint64_t seed,
                   double (*target)(Random&, std::span<const double>)) {
  return made_up("a,b,c,d,e,f,y", rows, seed, [&](Random& random, std::size_t) {
    std::array<double, 6> numbers{};
    for (double& number : numbers) number = random.normal();
    return fmt::format("{:.4f},{:.6g}", fmt::join(numbers, ","), target(random, numbers));
  });
}

}  // namespace

MadeUp made_up(std::string header, std::size_t rows, std::uint64_t seed,
               const std::function<std::string(Random&, std::size_t row)>& make_row) {
  Random random(seed);
  MadeUp table{std::move(header), {}};
  for (std::size_t row = 0; row < rows; ++row) table.rows.push_back(make_row(random, row));
  return table;
}

MadeUp coin_flips(std::size_t rows, std::uint64_t seed) {
  return six_numbers(rows, seed, [](Random& random, std::span<const double>) -> double {
    return random.below(2);
  });
}

MadeUp noisy_line(std::size_t rows, std::uint64_t seed) {
  return six_numbers(rows, seed, [](Random& random, std::span<const double> x) {
    return 10 * x[0] + 5 * x[1] + 4 * random.normal();
  });
}

}  // namespace vnet::test
