#include "vnet/data/dataset/known_rows.hpp"

#include <algorithm>
#include <bit>

#include "vnet/core/random.hpp"

namespace vnet {

bool KnownRows::contains(std::uint64_t fingerprint) const {
  return (sketch && sketch->contains(fingerprint)) ||
         std::ranges::any_of(filters,
                             [&](const auto& filter) { return filter->may_contain(fingerprint); });
}

double KnownRows::false_positive_rate() const {
  double share = 0;
  for (const auto& filter : filters) share += filter->false_positive_rate();
  return share;
}

KnownRows KnownRows::with(const KnownRows& earlier) const {
  KnownRows all = *this;
  all.filters.insert(all.filters.end(), earlier.filters.begin(), earlier.filters.end());
  all.files.insert(all.files.end(), earlier.files.begin(), earlier.files.end());
  if (earlier.sketch) all.sketch = sketch.value_or(BottomKSketch()).with(earlier.sketch->lowest());
  return all;
}

bool is_beyond_chance(double matches, double rows, const KnownRows& known) {
  constexpr double most_excused = 0.01;  // Else an overfull filter would excuse any leak.
  const double expected = rows * std::min(known.false_positive_rate(), most_excused);
  return matches > expected + 4 * std::sqrt(expected);
}

FileDigester::FileDigester(std::span<const FileDigest> known) {
  for (const FileDigest& file : known) starts_[file.rows] = {};
}

void FileDigester::add(const Truth& truth, std::span<const RowFacts> facts) {
  auto next = starts_.upper_bound(whole_.rows);
  for (std::size_t row = 0; row < facts.size(); ++row) {
    whole_.content += facts[row].fingerprint;
    whole_.order ^= facts[row].fingerprint;
    for (const double value : row_of(truth, row))
      whole_.order = derive_seed(whole_.order, SeedUse::split,
                                 std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value));
    ++whole_.rows;
    if (next != starts_.end() && next->first == whole_.rows) (next++)->second = whole_;
  }
}

}  // namespace vnet
