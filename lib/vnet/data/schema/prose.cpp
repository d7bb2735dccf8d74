#include <algorithm>
#include <array>
#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/data/features/bins.hpp"
#include "vnet/data/features/ngrams.hpp"
#include "vnet/data/schema/predicates.hpp"
#include "vnet/data/table/statistics.hpp"

namespace vnet {
namespace {

// Those that hold sentences together, in the most common languages with spaces.
bool is_function_word(std::string_view word) {
  constexpr std::string_view words =
      " a and are at but for i in is it my not of on the this to too very was we with you"
      " das der die ich ist mit nicht sehr und est et je les pas très une el es muy no que y"
      " che è il non não um ";
  return words.find(' ' + ascii_lower(word) + ' ') != std::string_view::npos;
}

struct WordCounts {
  std::size_t texts = 0;
  std::size_t words = 0;
  std::size_t function_words = 0;
  std::size_t later_words = 0;  // than a text's first
  std::size_t name_like = 0;    // of those: a capital and then small letters, or with digits
  std::size_t unspaced = 0;     // long texts in a script without spaces
  std::size_t phrases = 0;      // texts of several words

  void add(std::string_view text) {
    constexpr std::size_t letters_of_a_phrase = 6;
    constexpr std::size_t letters_of_a_sentence = 8;
    ++texts;
    const std::size_t letters = code_points(text);
    const std::size_t wide_letters = text.size() > 2 * letters ? letters : 0;
    if (wide_letters >= letters_of_a_sentence) ++unspaced;
    if (wide_letters >= letters_of_a_phrase || std::ranges::count(text, ' ') >= 3) ++phrases;
    for (bool is_first = true; !text.empty(); is_first = false) {
      const std::string_view word = text.substr(0, text.find(' '));
      text = trim(text.substr(word.size()));
      ++words;
      if (is_function_word(word)) ++function_words;
      if (is_first) continue;
      ++later_words;
      const bool is_capitalised = word.size() > 1 && word[0] >= 'A' && word[0] <= 'Z' &&
                                  std::ranges::any_of(word, [](char c) { return c >= 'a'; });
      if (is_capitalised || std::ranges::any_of(word, is_digit)) ++name_like;
    }
  }
};

constexpr std::size_t probe_folds = 5;

// Each row has some keys, and is predicted by their mean residuals in the other folds.
class KeyMeans {
 public:
  void add_key(std::uint32_t key) {
    keys_.push_back(key);
    count_ = std::max<std::size_t>(count_, key + 1);
  }
  void end_row() { ends_.push_back(keys_.size()); }

  [[nodiscard]] std::vector<double> predict(std::span<const double> residuals,
                                            std::span<const std::uint8_t> folds) const {
    constexpr double rows_of_doubt = 10;
    using ByFold = std::array<float, probe_folds + 1>;  // and then of all
    std::vector<ByFold> sums(count_);
    std::vector<ByFold> counts(count_);
    for (std::size_t row = 0; row < residuals.size(); ++row) {
      for (const std::uint32_t key : keys_of(row)) {
        for (const std::size_t fold : {std::size_t{folds[row]}, probe_folds}) {
          sums[key].at(fold) += static_cast<float>(residuals[row]);
          ++counts[key].at(fold);
        }
      }
    }
    std::vector<double> predictions(residuals.size());
    for (std::size_t row = 0; row < residuals.size(); ++row) {
      const auto others = [&](const ByFold& all) { return all.back() - all.at(folds[row]); };
      for (const std::uint32_t key : keys_of(row))
        predictions[row] += others(sums[key]) / (others(counts[key]) + rows_of_doubt) /
                            std::sqrt(static_cast<double>(keys_of(row).size()));
    }
    return predictions;
  }

 private:
  [[nodiscard]] std::span<const std::uint32_t> keys_of(std::size_t row) const {
    return std::span(keys_).subspan(ends_[row], ends_[row + 1] - ends_[row]);
  }

  std::vector<std::uint32_t> keys_;
  std::vector<std::size_t> ends_{0};
  std::size_t count_ = 0;
};

KeyMeans by_word(const Column& column, const RowList& rows) {
  constexpr std::size_t most_bytes = 1'000;
  KeyMeans means;
  NgramIndex index;
  std::vector<Ngram> ngrams;
  for (const std::uint32_t row : rows) {
    find_ngrams(shortened(column.text(row), most_bytes), ngrams);
    std::erase_if(ngrams, [](Ngram ngram) { return view_of(ngram) != 0; });
    std::ranges::sort(ngrams);
    ngrams.erase(std::unique(ngrams.begin(), ngrams.end()), ngrams.end());
    for (const Ngram ngram : ngrams) means.add_key(index.add(ngram));
    means.end_row();
  }
  return means;
}

KeyMeans by_value(const Column& column, const RowList& rows) {
  constexpr std::size_t bins = 16;
  const bool is_category = column.holds_texts();
  std::vector<double> values;
  for (const std::uint32_t row : rows) {
    if (!is_category && !column.is_missing(row)) values.push_back(column.value(row));
  }
  const double lowest = values.empty() ? 0 : std::ranges::min(values);
  std::vector<double> edges = fit_edges(values, bins);
  if (edges.empty()) edges = {lowest};
  KeyMeans means;
  for (const std::uint32_t row : rows) {
    const auto bin = std::ranges::lower_bound(edges, column.value(row)) - edges.begin();
    means.add_key(column.is_missing(row) ? 0
                  : is_category          ? 1 + column.cells[row].index()
                                         : 1 + static_cast<std::uint32_t>(bin));
    means.end_row();
  }
  return means;
}

enum class Wording : std::uint8_t { labels, phrases, sentences };

Wording wording_of(const Column& column) {
  constexpr std::size_t fewest_texts = 20;
  constexpr std::size_t texts_to_judge_by = 500;
  constexpr std::size_t words_of_a_sentence = 6;
  const Dictionary& texts = column.cells.texts();
  if (!column.holds_texts() || texts.size() < fewest_texts ||
      5 * texts.size() <= column.cells.size() - column.count_missing())
    return Wording::labels;
  WordCounts counts;
  for (std::size_t i = 0; i < texts.size(); i += texts.size() / texts_to_judge_by + 1)
    counts.add(texts[i]);
  const bool are_long = 20 * counts.function_words >= counts.words
                            ? counts.words >= 3 * counts.texts
                            : counts.words >= words_of_a_sentence * counts.texts;
  if (3 * counts.unspaced > counts.texts || (are_long && 2 * counts.name_like < counts.later_words))
    return Wording::sentences;
  return 3 * counts.phrases > counts.texts ? Wording::phrases : Wording::labels;
}

}  // namespace

bool is_prose(const Column& column, const RuleInput& /*input*/) {
  return wording_of(column) == Wording::sentences;
}

bool is_telling_prose(const Column& column, const RuleInput& input) {
  if (!is_prose(column, input)) return false;
  constexpr std::size_t most_rows = 10'000;
  // Of the squared error. The text model that is then fitted is stronger than this trial of it.
  constexpr double least_gain = 0.002;
  const Table& table = input.table;
  Probe probe = make_probe(table, input.truth,
                           distinct_rows(table, even_sample(all_rows(table.rows), most_rows)),
                           input.data.task);
  // Equal texts share a fold, or they would be told from memory.
  std::vector<std::uint8_t> folds;
  for (const std::uint32_t row : probe.rows)
    folds.push_back(static_cast<std::uint8_t>(
        (column.is_missing(row) ? row : column.cells[row].index()) % probe_folds));

  for (const Column* other : table.with_role(Role::feature)) {
    if (other->is_free_text || is_prose(*other, input)) continue;
    const KeyMeans means = by_value(*other, probe.rows);
    for (std::vector<double>& residuals : probe.signals)
      std::ranges::transform(residuals, means.predict(residuals, folds), residuals.begin(),
                             std::minus{});
  }
  const KeyMeans words = by_word(column, probe.rows);
  return std::ranges::any_of(probe.signals, [&](const std::vector<double>& residuals) {
    const double agreement = correlation(residuals, words.predict(residuals, folds));
    return agreement * std::sqrt(static_cast<double>(residuals.size())) > beyond_chance &&
           agreement * agreement > least_gain;
  });
}

bool is_last_resort(const Column& column, const RuleInput& input) {
  return wording_of(column) != Wording::labels &&
         std::ranges::all_of(input.table.with_role(Role::feature), [&](const Column* feature) {
           return !feature->is_free_text && has_unique_texts(*feature, input);
         });
}

}  // namespace vnet
