#include "vnet/data/features/fit_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/ngrams.hpp"

namespace vnet {
namespace {

using Terms = std::vector<TextModel::Term>;

// The most common n-grams that at least two rows have, with no weights yet.
Array vocabulary_of(const Column& column, const RowList& rows, std::size_t signals,
                    std::size_t most) {
  struct Count {
    Ngram ngram;
    std::uint32_t rows, last_row;
  };
  NgramIndex index;
  std::vector<Count> counts;
  std::vector<Ngram> ngrams;
  for (const std::uint32_t row : rows) {
    find_ngrams(column.text(row), ngrams);
    for (const Ngram ngram : ngrams) {
      const std::uint32_t number = index.add(ngram);
      if (number == counts.size()) counts.push_back({ngram, 1, row});
      if (std::exchange(counts[number].last_row, row) != row) ++counts[number].rows;
    }
  }
  std::erase_if(counts, [](const Count& count) { return count.rows < 2; });
  std::ranges::sort(counts, std::greater{},
                    [](const Count& count) { return std::pair(count.rows, count.ngram); });
  counts.resize(std::min(counts.size(), most));
  if (counts.empty()) counts.push_back({0, 1, 0});  // A tensor cannot be empty.
  std::ranges::stable_sort(counts, {}, [](const Count& count) { return view_of(count.ngram); });

  Array table = xt::zeros<float>({counts.size(), 2 + signals});
  for (std::size_t i = 0; i < counts.size(); ++i) {
    table(i, 0) = static_cast<float>(counts[i].ngram);
    table(i, 1) = 1 + 4 * (log_count(static_cast<float>(rows.size())) -
                           log_count(static_cast<float>(counts[i].rows)));
  }
  return table;
}

BySet score_by_set(const Terms& terms, std::span<const BySet> weights) {
  BySet scores{};
  for (const auto [entry, value] : terms) {
    for (std::size_t set = 0; set < cross_sets; ++set) scores[set] += value * weights[entry][set];
  }
  return scores;
}

// Ridge regression by dual coordinate descent, on all sets at once. For classes, a row that is
// scored beyond its target pulls no further, as in a support vector machine.
class RidgeSolver {
 public:
  RidgeSolver(std::span<const Terms> texts, const Supervision& supervision, std::size_t signal,
              bool has_classes, std::span<BySet> weights)
      : texts_(texts),
        supervision_(supervision),
        signal_(signal),
        has_classes_(has_classes),
        weights_(weights),
        duals_(texts.size()),
        order_(all_rows(texts.size())) {}

  // Lowers the penalty for as long as that helps on the rows that a set lacks.
  void solve() {
    constexpr int passes = 3;
    std::vector<BySet> best(weights_.begin(), weights_.end());
    double lowest = HUGE_VAL;
    for (const float penalty : {30.0F, 10.0F, 3.0F, 1.0F, 0.3F}) {
      for (int pass = 0; pass < passes; ++pass) descend(penalty);
      const double error = held_out_error();
      if (error >= lowest) break;
      lowest = error;
      std::ranges::copy(weights_, best.begin());
    }
    std::ranges::copy(best, weights_.begin());
  }

 private:
  [[nodiscard]] float target(std::size_t row) const { return supervision_.signals(row, signal_); }

  void descend(float penalty) {
    random_.shuffle(order_);
    for (const std::uint32_t row : order_) {
      if (supervision_.weights[row] <= 0 || texts_[row].empty()) continue;
      const float slack = penalty / supervision_.weights[row];
      const BySet scores = score_by_set(texts_[row], weights_);
      const BySet& holding = supervision_.sets.holding(supervision_.groups[row]);
      BySet steps{};
      for (std::size_t set = 0; set < cross_sets; ++set) {
        float dual = (duals_[row][set] + target(row) - scores[set]) / (1 + slack) * holding[set];
        if (has_classes_ && dual * target(row) < 0) dual = 0;
        steps[set] = dual - std::exchange(duals_[row][set], dual);
      }
      for (const auto [entry, value] : texts_[row]) {
        for (std::size_t set = 0; set < cross_sets; ++set)
          weights_[entry][set] += value * steps[set];
      }
    }
  }

  // The network can rescale the scores, so what counts is their correlation with the target.
  [[nodiscard]] double held_out_error() const {
    double products = 0;
    double squares = 0;
    for (std::size_t row = 0; row < texts_.size(); ++row) {
      const std::size_t group = supervision_.groups[row];
      const double score =
          score_by_set(texts_[row], weights_)[supervision_.sets.set_for(group, group)];
      products += supervision_.weights[row] * score * target(row);
      squares += supervision_.weights[row] * score * score;
    }
    return squares > 0 ? -products / std::sqrt(squares) : 0;
  }

  std::span<const Terms> texts_;
  const Supervision& supervision_;
  std::size_t signal_;
  bool has_classes_;
  std::span<BySet> weights_;
  std::vector<BySet> duals_;
  RowList order_;
  Random random_{0};
};

class TextCrossFit final : public CrossFit {
 public:
  TextCrossFit(std::size_t feature, std::vector<std::vector<BySet>> weights)
      : feature_(feature), weights_(std::move(weights)) {}

  void encode(const Table& table, const RowList& rows, const Encoder& encoder,
              const Take& take) const override {
    const Column& column = *table.with_role(Role::feature)[feature_];
    std::vector<BySet> inputs;
    for (const std::uint32_t row : rows) {
      inputs.clear();
      for (const Terms& terms :
           encoder.preprocessing().features[feature_].text_model().terms_of(column.text(row))) {
        for (const std::vector<BySet>& weights : weights_)
          inputs.push_back(score_by_set(terms, weights));
      }
      take(row, inputs);
    }
  }

 private:
  std::size_t feature_;
  std::vector<std::vector<BySet>> weights_;  // They are indexed by signal, then by n-gram.
};

// A random part of the supervision's rows, or all, whose terms fit in memory.
Supervision affordable(const Column& column, const Supervision& all, double bytes) {
  constexpr double bytes_for_a_letter = 48;
  double needed = 0;
  for (const std::uint32_t row : all.rows)
    needed += bytes_for_a_letter *
              static_cast<double>(std::min(column.text(row).size(), most_text_bytes));
  int halvings = 0;
  while (std::ldexp(needed, -halvings) > bytes) ++halvings;
  Supervision some{all.sets};
  std::vector<float> signals;
  for (std::size_t i = 0; i < all.rows.size(); ++i) {
    if (!survives(i, halvings)) continue;
    some.rows.push_back(all.rows[i]);
    some.groups.push_back(all.groups[i]);
    some.weights.push_back(all.weights[i]);
    signals.insert(signals.end(), &all.signals(i, 0), &all.signals(i, 0) + all.signals.shape(1));
  }
  some.signals.resize({some.rows.size(), all.signals.shape(1)});
  std::ranges::copy(signals, some.signals.data());
  return some;
}

}  // namespace

FittedText fit_text(const Table& table, std::size_t feature, const Supervision& supervision,
                    bool has_classes, std::size_t threads) {
  constexpr double most_saved_bytes = 16e6;
  constexpr double most_fitting_bytes = 1e9;
  const Column& column = *table.with_role(Role::feature)[feature];
  const double room = std::min(most_fitting_bytes, memory_limit() / 4);
  const Supervision fitted = affordable(column, supervision, room);
  const std::size_t signals = fitted.signals.shape(1);
  const auto columns =
      static_cast<double>(std::ranges::count(table.columns, true, &Column::is_free_text));
  const double most =
      std::min(most_saved_bytes / static_cast<double>(sizeof(float) * (2 + signals)),
               room / 2 / static_cast<double>(sizeof(BySet) * (1 + signals))) /
      columns;
  const TextModel vocabulary(
      vocabulary_of(column, fitted.rows, signals, static_cast<std::size_t>(most)));

  std::array<std::vector<Terms>, text_views> texts;
  for (std::vector<Terms>& view : texts) view.resize(fitted.rows.size());
  parallel_for(threads, fitted.rows.size(), [&](std::size_t i, std::size_t) {
    const auto views = vocabulary.terms_of(column.text(fitted.rows[i]));
    for (std::size_t view = 0; view < text_views; ++view) texts[view][i] = views[view];
  });

  Array table_of_weights = vocabulary.table();
  const std::size_t entries = table_of_weights.shape(0);
  std::vector<std::vector<BySet>> weights(signals, std::vector<BySet>(entries));
  parallel_for(threads, signals * text_views, [&](std::size_t job, std::size_t) {
    std::vector<BySet> own(entries);
    const std::size_t signal = job / text_views;
    RidgeSolver(texts[job % text_views], fitted, signal, has_classes, own).solve();
    for (std::size_t entry = 0; entry < entries; ++entry) {
      if (view_of(static_cast<Ngram>(table_of_weights(entry, 0))) != job % text_views) continue;
      weights[signal][entry] = own[entry];
      table_of_weights(entry, 2 + signal) = own[entry][CrossSets::whole];
    }
  });
  return {std::make_shared<TextModel>(std::move(table_of_weights)),
          std::make_shared<TextCrossFit>(feature, std::move(weights))};
}

}  // namespace vnet
