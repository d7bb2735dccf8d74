#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "vnet/cluster/ranks.hpp"
#include "vnet/core/array.hpp"
#include "vnet/table/table.hpp"

namespace vnet {

class Spool;

/// Targets in the file's own terms, (rows, target columns): a class index, or the values. A row
/// that lacks a target holds NaN.
using Truth = xt::xtensor<double, 2>;

/// Rows as a network takes them.
struct Dataset {
  Array inputs;                    ///< Empty if there are pixels.
  std::shared_ptr<Pixels> pixels;  ///< Inputs of `pixel / divisor`.
  float divisor = 1;
  Array targets;  ///< What the loss compares with.
  Truth truth;
  Array weights;  ///< (rows, 1), or empty if all rows count alike.

  [[nodiscard]] std::size_t rows() const { return pixels ? pixels->shape(0) : inputs.shape(0); }
  [[nodiscard]] std::size_t width() const { return pixels ? pixels->shape(1) : inputs.shape(1); }

  /// The same columns, with room for other rows.
  [[nodiscard]] Dataset with_rows(std::size_t count) const;
  /// A row as one run of bytes: its inputs, targets, truth and weight.
  [[nodiscard]] std::size_t record_bytes() const;
  void read_record(std::size_t row, std::byte* to) const;
  void write_record(std::size_t row, const std::byte* from);
};

/// Rows that are in memory together. Each rank holds those at the positions that it owns.
struct Chunk {
  std::shared_ptr<const Dataset> data;
  RowList rows;
};

/// Training, validation or test rows: one chunk in memory, or many on disk.
struct Rows {
  /// If the rows are on disk, these are a random sample of them.
  std::shared_ptr<const Dataset> data;
  RowList rows;

  std::shared_ptr<const Spool> spool{};
  std::vector<std::size_t> spooled{};  ///< Their chunks in the spool.

  Ranks* ranks = &alone();                  ///< That hold a share each.
  std::size_t rows_elsewhere = 0;           ///< In the memory of other ranks.
  std::vector<std::size_t> class_counts{};  ///< Of all the rows, if they are on disk.

  explicit operator bool() const { return size() > 0; }

  // These count the rows of all ranks.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<std::size_t> chunk_sizes() const;

  [[nodiscard]] Chunk load(std::size_t chunk) const;
  /// Lets the disk start on a chunk that will soon be loaded.
  void expect(std::size_t chunk) const;
};

/// A copy of the rows that this rank owns, so that the others can be freed. They must be in memory.
[[nodiscard]] Rows own_share(const Rows& samples, Ranks& ranks);

}  // namespace vnet
