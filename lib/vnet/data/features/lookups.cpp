#include "vnet/data/features/lookups.hpp"

#include <cmath>
#include <optional>
#include <utility>

namespace vnet {

TextModel::TextModel(Array table) : table_(std::move(table)) {
  for (std::size_t row = 0; row < table_.shape(0); ++row) {
    index_.add(static_cast<Ngram>(table_(row, 0)));
    rarity_.push_back(table_(row, 1));
  }
}

std::array<std::vector<TextModel::Term>, text_views> TextModel::terms_of(
    std::string_view text) const {
  thread_local std::vector<Ngram> ngrams;
  thread_local std::vector<std::uint16_t> repeats;  // These are all zero between calls.
  find_ngrams(text, ngrams);
  repeats.resize(std::max(repeats.size(), index_.size()));
  std::array<std::vector<Term>, text_views> views;
  for (const Ngram ngram : ngrams) {
    const std::optional<std::uint32_t> entry = index_.find(ngram);
    if (!entry || repeats[*entry] == UINT16_MAX) continue;
    if (repeats[*entry]++ == 0) views[view_of(ngram)].push_back({*entry, 0});
  }
  for (std::vector<Term>& terms : views) {
    float squares = 0;
    for (Term& term : terms) {
      term.value =
          rarity_[term.entry] *
          (1 + 4 * log_count(static_cast<float>(std::exchange(repeats[term.entry], 0) - 1)));
      squares += term.value * term.value;
    }
    for (Term& term : terms) term.value /= std::sqrt(squares);
  }
  return views;
}

void TextModel::encode(std::string_view text, float* inputs) const {
  for (const std::vector<Term>& terms : terms_of(text)) {
    for (std::size_t signal = 0; signal < signals(); ++signal, ++inputs) {
      for (const Term& term : terms) *inputs += term.value * table_(term.entry, 2 + signal);
    }
  }
  *inputs = log_count(static_cast<float>(std::min(text.size(), most_text_bytes)));
}

TargetMeans::TargetMeans(Array table) : table_(std::move(table)) {
  rows_.reserve(table_.shape(0));
  for (std::uint32_t row = 0; row < table_.shape(0); ++row) rows_.emplace(key_at(row), row);
}

}  // namespace vnet
