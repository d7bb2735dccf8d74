#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/data/features/ngrams.hpp"

namespace vnet {

// Tables that are fitted to the target before the network is, and whose values are inputs of it.

/// Linear models of a column of text, one for each view and signal of the target, on its TF-IDF.
class TextModel {
 public:
  /// An n-gram of a text, and its share of that text's view, whose shares have a length of 1.
  struct Term {
    std::uint32_t entry;
    float value;
  };

  /// The table has a row for each known n-gram, words first: the n-gram, its inverse document
  /// frequency, and its weight for each signal.
  explicit TextModel(Array table);

  [[nodiscard]] const Array& table() const { return table_; }
  [[nodiscard]] std::size_t signals() const { return table_.shape(1) - 2; }
  /// Each view has a score for each signal, and the text's length comes last.
  [[nodiscard]] std::size_t width() const { return text_views * signals() + 1; }

  [[nodiscard]] std::array<std::vector<Term>, text_views> terms_of(std::string_view text) const;
  /// The inputs must be zero beforehand.
  void encode(std::string_view text, float* inputs) const;

 private:
  Array table_;
  NgramIndex index_;
  std::vector<float> rarity_;  // This copy of the table's second column suits the cache.
};

/// The table of a target encoding, whose keys are the codes of one feature or of two.
class TargetMeans {
 public:
  /// The table has a row for each key that training saw: two codes, and then its inputs. A lone
  /// feature's second code is 0.
  explicit TargetMeans(Array table);

  /// The key is negative if a code is unknown.
  [[nodiscard]] static std::int64_t key_of(std::int64_t first, std::int64_t second) {
    return first < 0 || second < 0 ? -1 : first * key_stride + second;
  }
  static constexpr std::int64_t key_stride = 1 << 24;

  [[nodiscard]] const Array& table() const { return table_; }
  /// A mean for each signal, and then the count.
  [[nodiscard]] std::size_t width() const { return table_.shape(1) - 2; }
  [[nodiscard]] std::int64_t key_at(std::size_t row) const {
    return key_of(static_cast<std::int64_t>(table_(row, 0)),
                  static_cast<std::int64_t>(table_(row, 1)));
  }

  /// The inputs must be zero beforehand, and stay so for a key that training never saw.
  void encode(int first, int second, float* inputs) const {
    const auto found = rows_.find(key_of(first, second));
    if (found != rows_.end()) std::copy_n(&table_(found->second, 2), width(), inputs);
  }

 private:
  Array table_;
  std::unordered_map<std::int64_t, std::uint32_t> rows_;
};

/// ln(1 + count) / 4, as a float's own bits give it: to within 2%, and the same on every machine.
[[nodiscard]] inline float log_count(float count) {
  return static_cast<float>(std::bit_cast<std::int32_t>(1 + count) -
                            std::bit_cast<std::int32_t>(1.0F)) *
         (std::numbers::ln2_v<float> / 0x1p25F);
}

}  // namespace vnet
