#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace vnet {

// Free text as hashed words, pairs of words and runs of characters.

/// Small enough to be exact in a float. The highest bit is set for a run of characters.
using Ngram = std::uint32_t;
inline constexpr int ngram_bits = 24;

/// Words and their pairs are one view of a text, and runs of characters the other.
inline constexpr std::size_t text_views = 2;
[[nodiscard]] constexpr std::size_t view_of(Ngram ngram) { return ngram >> (ngram_bits - 1); }

/// The rest of a longer text is not read.
inline constexpr std::size_t most_text_bytes = std::size_t{64} << 10;

/// Replaces `ngrams` by those of the text, repeats included.
void find_ngrams(std::string_view text, std::vector<Ngram>& ngrams);

/// Numbers n-grams as they come. Every n-gram of every row goes through here, so it is
/// open-addressed.
class NgramIndex {
 public:
  std::uint32_t add(Ngram ngram);
  [[nodiscard]] std::optional<std::uint32_t> find(Ngram ngram) const {
    const Slot& slot = slots_[place_of(ngram)];
    return slot.ngram == ngram ? std::optional(slot.number) : std::nullopt;
  }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Slot {
    Ngram ngram = UINT32_MAX;
    std::uint32_t number = 0;
  };

  [[nodiscard]] std::size_t place_of(Ngram ngram) const {
    std::size_t place = ngram & (slots_.size() - 1);
    while (slots_[place].ngram != ngram && slots_[place].ngram != UINT32_MAX)
      place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::uint32_t size_ = 0;
};

}  // namespace vnet
