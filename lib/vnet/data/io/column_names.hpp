#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// Finds a file's columns by what users call them.
class ColumnNames {
 public:
  explicit ColumnNames(const Heading& heading);

  /// By the exact name, or else by one that differs only in letter case or single quotes.
  [[nodiscard]] std::optional<std::size_t> named(std::string_view name) const;

  /// The columns that a word means: a name, a number counted from 1 or from -1, or a pattern.
  [[nodiscard]] std::vector<std::size_t> find(const std::string& word) const;
  /// The same for a word from the config key `key`. Throws if there are none.
  [[nodiscard]] std::vector<std::size_t> resolve(const std::string& word,
                                                 std::string_view key) const;
  /// In the order given, each once.
  [[nodiscard]] std::vector<std::size_t> resolve_all(std::span<const std::string> words,
                                                     std::string_view key) const;
  [[nodiscard]] std::size_t resolve_one(const std::string& word, std::string_view key) const;

  /// A hint that lists the columns.
  [[nodiscard]] std::string listing() const;

 private:
  const Heading* heading_;
  std::unordered_map<std::string_view, std::size_t> exact_;
  std::unordered_multimap<std::string, std::size_t> folded_;
};

}  // namespace vnet
