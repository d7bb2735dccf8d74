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
  /// For each view a score for each signal, and then the text's length.
  [[nodiscard]] std::size_t width() const { return text_views * signals() + 1; }

  [[nodiscard]] std::array<std::vector<Term>, text_views> terms_of(std::string_view text) const;
  /// The inputs must be zero beforehand.
  void encode(std::string_view text, float* inputs) const;

 private:
  Array table_;
  NgramIndex index_;
  std::vector<float> rarity_;  // the table's second column, close together
};

/// The target's mean, and the count of rows, for each category of a feature or each pair from two.
class Statistic {
 public:
  /// The table has a row for each that training saw: two codes, of which a lone feature's second is
  /// 0, and its inputs.
  Statistic(std::vector<std::size_t> features, Array table);

  /// Negative if a code is unknown.
  [[nodiscard]] static std::int64_t key_of(std::int64_t first, std::int64_t second) {
    return first < 0 || second < 0 ? -1 : first * key_stride + second;
  }
  static constexpr std::int64_t key_stride = 1 << 24;

  [[nodiscard]] const std::vector<std::size_t>& features() const { return features_; }
  [[nodiscard]] const Array& table() const { return table_; }
  /// A mean for each signal, and then the count.
  [[nodiscard]] std::size_t width() const { return table_.shape(1) - 2; }
  [[nodiscard]] std::int64_t key_at(std::size_t row) const {
    return key_of(static_cast<std::int64_t>(table_(row, 0)),
                  static_cast<std::int64_t>(table_(row, 1)));
  }

  /// `code_of(feature)` gives a row's codes. The inputs must be zero beforehand, as they stay for
  /// an unknown one.
  template <class CodeOf>
  void encode(const CodeOf& code_of, float* inputs) const {
    const auto found = rows_.find(
        key_of(code_of(features_.front()), features_.size() > 1 ? code_of(features_.back()) : 0));
    if (found != rows_.end()) std::copy_n(&table_(found->second, 2), width(), inputs);
  }

 private:
  std::vector<std::size_t> features_;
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
