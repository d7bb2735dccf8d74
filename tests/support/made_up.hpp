#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "vnet/core/files.hpp"
#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"

#include "support/scratch.hpp"

namespace vnet::test {

// Seeded tables whose truth is known, as lines of CSV.

struct MadeUp {
  std::string header;
  Words rows;

  [[nodiscard]] std::string text() const { return header + '\n' + join(rows, "\n") + '\n'; }
  void save(const Path& file) const { write_file(file, text()); }
  [[nodiscard]] MadeUp first(std::size_t count) const {
    return {header, {rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(count)}};
  }
};

[[nodiscard]] MadeUp made_up(std::string header, std::size_t rows, std::uint64_t seed,
                             const std::function<std::string(Random&, std::size_t row)>& make_row);

/// `a,b,c,d,e,f,y`: six numbers, and a label of 0 or 1 that has nothing to do with them.
[[nodiscard]] MadeUp coin_flips(std::size_t rows, std::uint64_t seed);
/// `a,b,c,d,e,f,y`, where y is `10 a + 5 b` plus noise with a deviation of 4.
[[nodiscard]] MadeUp noisy_line(std::size_t rows, std::uint64_t seed);

/// Flags for a network that learns a thousand rows by heart.
inline constexpr std::string_view by_heart =
    R"( --set 'layers=[{"type":"DenseLayer","n_neurons":96,"init":"he"},"ReLU",{"type":"DenseLayer","n_neurons":96,"init":"he"},"ReLU",{"type":"DenseLayer","n_neurons":1}]' --set optimizer=Adam --set optimizer.learning_rate=0.005 --epochs 150 --threads 1 )";

}  // namespace vnet::test
