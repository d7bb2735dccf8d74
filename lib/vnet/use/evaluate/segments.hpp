#pragma once

#include <string>
#include <utility>
#include <vector>

#include "vnet/core/scores.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// The scores of the rows that share a value of a column, or a range of them.
struct Segment {
  std::string column;
  std::string value;
  std::size_t rows;
  Scores scores;
};

/// Breaks scores down by columns, which need not be features.
class Segments {
 public:
  Segments(std::vector<std::string> names, const DataSpec& data)
      : names_(std::move(names)), data_(data) {}

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Keeps the cells of its columns, for each block of a file in turn.
  void collect(const Table& table);
  void clear() { cells_ = {}; }

  /// Of rows that were read with that router.
  [[nodiscard]] std::vector<Segment> score(Runner& runner, const Rows& rows,
                                           double threshold) const;

 private:
  std::vector<std::string> names_;
  DataSpec data_;
  Table cells_;
};

}  // namespace vnet
