#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vnet {

/// The distinct texts of a column, numbered in order of appearance. Every text cell of a file goes
/// through here, which is why it is an open-addressed table and not a std::unordered_map.
class Dictionary {
 public:
  /// Counts `times` more uses of the text and returns its number.
  std::uint32_t add(std::string_view text, std::size_t times = 1);
  void add_use(std::size_t index) { ++entries_[index].uses; }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return {characters_.data() + entries_[index].offset, entries_[index].length};
  }
  [[nodiscard]] std::size_t uses(std::size_t index) const { return entries_[index].uses; }
  [[nodiscard]] std::size_t bytes() const {
    return characters_.size() + entries_.size() * sizeof(Entry) + slots_.size() * sizeof(slots_[0]);
  }

  void clear();

 private:
  struct Entry {
    std::uint64_t hash;
    std::size_t offset;
    std::uint32_t length;
    std::uint32_t uses;
  };

  void grow();

  std::string characters_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;  // an entry's number plus one, or 0
};

}  // namespace vnet
