#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "vnet/data/io/jsonl/line.hpp"

namespace vnet {

/// The keys that lines of JSON have, in the order of their appearance.
class KeyTally {
 public:
  void add(const JsonLine& line);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] bool has_numbers() const { return has_numbers_; }
  /// In any letter case.
  [[nodiscard]] bool has(const std::string& name) const;

  struct Sorted {
    std::vector<std::string> columns, nested, rare;
  };

  /// A column takes room in every row. So if the table would be nearly all gaps, the rarest keys
  /// make none, unless they fit one of the `requested` names or patterns.
  [[nodiscard]] Sorted sorted(std::span<const std::string> requested) const;

 private:
  struct Uses {
    std::size_t rows = 0;
    bool has_objects = false, has_lists = false, has_numbers = false;
  };

  [[nodiscard]] std::size_t most_rows_of_a_rare_key() const;

  std::vector<std::string> keys_;
  std::map<std::string, Uses, std::less<>> uses_;
  std::set<std::string> folded_;  // These are the keys without their letter case.
  std::size_t rows_ = 0;
  bool has_numbers_ = false;
};

}  // namespace vnet
