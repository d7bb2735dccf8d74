#include "vnet/data/features/ngrams.hpp"

#include <utf8proc.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>

#include "vnet/core/random.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

enum class Letter : std::uint8_t { space, mark, of_a_word, word_by_itself };

// Scripts that put no spaces between words: Thai, Lao, Myanmar, Khmer, kana and ideographs.
bool is_unspaced(utf8proc_int32_t point) {
  constexpr std::array<std::pair<int, int>, 6> ranges{{{0xe00, 0xeff},
                                                       {0x1000, 0x109f},
                                                       {0x1780, 0x17ff},
                                                       {0x2e80, 0x9fff},
                                                       {0xf900, 0xfaff},
                                                       {0x20000, 0x3ffff}}};
  return std::ranges::any_of(
      ranges, [point](const auto& range) { return point >= range.first && point <= range.second; });
}

Letter letter_of(utf8proc_int32_t point) {
  const utf8proc_category_t category = utf8proc_category(point);
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO)
    return point > 0x7f && is_unspaced(point) ? Letter::word_by_itself : Letter::of_a_word;
  if (category >= UTF8PROC_CATEGORY_ZS) return Letter::space;
  // An emoji, a currency sign or a "!" says as much as a word.
  return category >= UTF8PROC_CATEGORY_SM || point == '!' || point == '?' ? Letter::word_by_itself
                                                                          : Letter::mark;
}

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Ngram as_ngram(std::uint64_t hash, std::size_t view) {
  return static_cast<Ngram>(hash >> (65 - ngram_bits) | view << (ngram_bits - 1));
}

struct Character {
  std::size_t offset;
  Letter letter;
};

// The last stands for the end of the text.
std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  characters.reserve(text.size() + 1);
  for (std::size_t offset = 0; offset < text.size();) {
    utf8proc_int32_t point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[offset]),
                                         std::ssize(text.substr(offset)), &point);
    characters.push_back({offset, length > 0 ? letter_of(point) : Letter::space});
    offset += std::max<utf8proc_ssize_t>(length, 1);
  }
  characters.push_back({text.size(), Letter::space});
  return characters;
}

void add_words(std::string_view text, std::span<const Character> characters,
               std::vector<Ngram>& ngrams) {
  std::optional<std::uint64_t> before;
  for (std::size_t first = 0, end = 1; end < characters.size(); first = end++) {
    const Letter letter = characters[first].letter;
    if (letter == Letter::space || letter == Letter::mark) continue;
    while (letter == Letter::of_a_word && characters[end].letter == letter) ++end;
    const std::uint64_t word = hash_of(
        text.substr(characters[first].offset, characters[end].offset - characters[first].offset));
    ngrams.push_back(as_ngram(word, 0));
    if (before) ngrams.push_back(as_ngram(derive_seed(*before, SeedUse::sample, word), 0));
    before = word;
  }
}

// Within each stretch between spaces, and with those spaces.
void add_runs(std::string_view text, std::span<const Character> characters,
              std::vector<Ngram>& ngrams) {
  constexpr std::size_t shortest = 3;
  constexpr std::size_t longest = 5;
  for (std::size_t first = 0; first + 1 < characters.size(); ++first) {
    for (std::size_t length = shortest; length <= longest && first + length < characters.size();
         ++length) {
      if (characters[first + length - 2].letter == Letter::space) break;
      ngrams.push_back(as_ngram(
          hash_of(text.substr(characters[first].offset,
                              characters[first + length].offset - characters[first].offset)),
          1));
    }
  }
}

}  // namespace

void find_ngrams(std::string_view text, std::vector<Ngram>& ngrams) {
  std::size_t end = std::min(text.size(), most_text_bytes);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;
  const std::string folded = ' ' + case_folded(text.substr(0, end)) + ' ';
  const std::vector<Character> characters = characters_of(folded);
  ngrams.clear();
  add_words(folded, characters, ngrams);
  add_runs(folded, characters, ngrams);
}

std::uint32_t NgramIndex::add(Ngram ngram) {
  if (std::size_t{2} * size_ >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.ngram != UINT32_MAX) slots_[place_of(slot.ngram)] = slot;
    }
  }
  Slot& slot = slots_[place_of(ngram)];
  if (slot.ngram != ngram) slot = {ngram, size_++};
  return slot.number;
}

}  // namespace vnet
