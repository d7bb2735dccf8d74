#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "vnet/data/table/table.hpp"

namespace vnet {

/// Joins the blocks of a file into a table of bounded size. Each row has the same chance to be in
/// it, and the first row of each class is in it anyway. Only the rows decide which are kept.
class Subsampler {
 public:
  explicit Subsampler(std::size_t most_cells) : most_cells_(most_cells) {}

  void add(const Table& block);
  [[nodiscard]] Table finish();

 private:
  [[nodiscard]] bool is_drawn(std::size_t number) const;
  [[nodiscard]] bool shows_new_class(const Table& block, std::size_t row);
  void start(const Table& example);
  void keep(const Table& from, std::size_t row, std::size_t number);
  void halve();
  [[nodiscard]] Table take_sample();

  std::size_t most_cells_;
  Table sample_;
  std::vector<std::uint8_t> bytes_;  // of its images, which a Table cannot add to
  std::size_t rows_seen_ = 0;
  std::size_t drawn_ = 0;
  int halvings_ = 0;
  std::set<std::variant<double, std::string>> classes_;
  std::set<std::size_t> first_of_a_class_;
};

}  // namespace vnet
