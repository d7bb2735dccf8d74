#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

struct Category {
  std::string spelling;  ///< The most common one; empty for the missing value.
  std::size_t rows = 0;
  std::vector<std::string> other_spellings;  ///< That were merged with it.
};

/// Which spellings of a column's categories are one value.
class CategoryKeys {
 public:
  /// The config's `case_sensitive` is about all columns, and the notation about this one.
  CategoryKeys(const Notation& notation, bool case_sensitive);

  /// The spellings of one category have the same key.
  [[nodiscard]] std::string of(std::string_view text) const;

 private:
  std::vector<std::string> cased_;
  bool case_sensitive_;
};

/// The categories that occur in the given rows of a category column, in the order of their keys.
[[nodiscard]] std::vector<Category> count_categories(const Column& column, const RowList& rows,
                                                     bool case_sensitive);

/// Finds a text among known categories: by its key, or else as another way to write the same value,
/// such as `501` for `00501`, `2.50` for `2.5` or `1` for `True`, if that fits only one.
class CategoryIndex {
 public:
  CategoryIndex(const Notation& notation, bool case_sensitive) : keys_(notation, case_sensitive) {}

  void add(std::string_view text, int index);
  /// -1 if it is unknown.
  [[nodiscard]] int of(std::string_view text) const;

 private:
  CategoryKeys keys_;
  std::unordered_map<std::string, int> by_key_;
  std::unordered_map<double, int> by_value_;
};

/// 1 for `true` and 0 for `false`, in any letter case.
[[nodiscard]] std::optional<double> truth_value(std::string_view text);

/// The values of a column of numbers or dates. It stops at one more than `most`.
[[nodiscard]] std::set<double> distinct_numbers(const Column& column, std::size_t most);

/// Two categories that differ only by a full stop at the end, quoted.
[[nodiscard]] std::optional<std::string> find_stopped_pair(const std::vector<Category>& categories);

/// Tells the user which similar spellings are one value, and which are two.
void note_spellings(const Column& column, const std::vector<Category>& categories, Notes& notes);

}  // namespace vnet
