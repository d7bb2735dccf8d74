#pragma once

#include <numeric>
#include <string>
#include <vector>

namespace vnet {

/// How many values lie in each of a few bins, and how many are missing.
struct Histogram {
  /// For numbers, each bin after the first begins at one of these. Values are compared as floats.
  std::vector<double> edges{};
  /// The categories of these keys have a bin each. Further bins pool all others by a hash.
  std::vector<std::string> common{};
  std::vector<double> counts{};
  double gaps = 0;
  /// Among as many new rows as training had, so many would have an unknown category.
  double novel = 0;

  /// Empty bins at the values' deciles and beyond their range, and one for each very common value.
  /// Each of these values is given so much `slack` within its bin, as a share of their range.
  [[nodiscard]] static Histogram for_numbers(std::vector<double> values, double slack = 0);
  [[nodiscard]] static Histogram for_categories(std::vector<std::string> common);
  [[nodiscard]] static Histogram with_edges(std::vector<double> edges);

  [[nodiscard]] Histogram emptied() const;
  /// NaN is a gap.
  void add_number(double value, double count = 1);
  /// The empty key is a gap.
  void add_category(const std::string& key, double count);
  void add(const Histogram& more);

  [[nodiscard]] double rows() const { return std::accumulate(counts.begin(), counts.end(), gaps); }
  [[nodiscard]] double gap_share() const { return gaps / rows(); }
  [[nodiscard]] bool is_consistent() const;
};

/// The population stability index of `found` against `expected`, which have the same bins: the
/// larger of that over all rows and that over the rows that have a value.
[[nodiscard]] double stability_index(const Histogram& expected, const Histogram& found);
/// The same for only two bins: so many rows of each, and their others.
[[nodiscard]] double stability_index(const Histogram& expected, double expected_rows,
                                     const Histogram& found, double found_rows);

}  // namespace vnet
