#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/split.hpp"

namespace vnet {

/// How format 1 holds rows out on disk. Each gets a place from 0 to 1, by a hash of its number or
/// its group, or by how late it is; a share is then a stretch of places.
class StreamSplit {
 public:
  /// `times` is from `times_of_sample`. With a `fold`, that takes the place of the test rows.
  StreamSplit(const DataSpec& data, std::uint64_t seed, std::vector<double> times,
              std::optional<Fold> fold = {}, std::size_t training_parts = 1);

  [[nodiscard]] Router router() const;
  /// The rows of a sampled table that were drawn by chance.
  [[nodiscard]] Split split_sample(const Table& sample, const RowList& rows) const;

 private:
  /// `number` is the row's in the whole file, from 0.
  [[nodiscard]] std::size_t part_of(const Table& table, std::size_t row, std::size_t number) const;
  [[nodiscard]] double place_of(const Table& table, std::size_t row, std::size_t number) const;

  SplitSpec::By by_;
  bool case_sensitive_;
  double test_share_, validation_share_;
  std::uint64_t seed_;
  std::vector<double> times_;
  std::optional<Fold> fold_;
  std::size_t training_parts_;
};

[[nodiscard]] Error too_few_to_stream(const std::string& source);

/// A thousand quantiles of the time column in rising order; none unless the split is by time.
[[nodiscard]] std::vector<double> times_of_sample(const Table& sample, const DataSpec& data);

}  // namespace vnet
