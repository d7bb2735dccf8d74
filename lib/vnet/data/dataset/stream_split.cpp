#include "vnet/data/dataset/stream_split.hpp"

#include <algorithm>
#include <utility>

#include "vnet/core/digest.hpp"
#include "vnet/core/random.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {
namespace {

const Column& split_column(const Table& table) {
  return *std::ranges::find(table.columns, Role::split, &Column::role);
}

// Whether `place` is in the stretch. If not, it becomes the place among the rows that are left.
bool take(double& place, double start, double share) {
  if (place >= start && place < start + share) return true;
  place = (place < start ? place : place - share) / (1 - share);
  return false;
}

}  // namespace

StreamSplit::StreamSplit(const DataSpec& data, std::uint64_t seed, std::vector<double> times,
                         std::optional<Fold> fold, std::size_t training_parts)
    : by_(data.split.by),
      case_sensitive_(data.cells.case_sensitive),
      test_share_(data.test.share),
      validation_share_(data.validation.share / (fold ? 1 : 1 - data.test.share)),
      seed_(seed),
      times_(std::move(times)),
      fold_(fold),
      training_parts_(training_parts) {}

double StreamSplit::place_of(const Table& table, std::size_t row, std::size_t number) const {
  if (by_ == SplitSpec::By::time) {
    const auto later =
        times_.end() - std::ranges::upper_bound(times_, time_at(table, split_column(table), row));
    return static_cast<double>(later) / static_cast<double>(times_.size() + 1);
  }
  if (by_ != SplitSpec::By::chance) {
    const Column& column = split_column(table);
    const std::string_view text =
        column.is_missing(row) ? "" : column.cells.texts()[column.cells[row].index()];
    number = Digest().add(category_key(text, case_sensitive_)).value();
  }
  return static_cast<double>(derive_seed(seed_, SeedUse::split, number) >> 11) * 0x1p-53;
}

std::size_t StreamSplit::part_of(const Table& table, std::size_t row, std::size_t number) const {
  double place = place_of(table, row, number);
  if (take(place, 0, test_share_)) return fold_ ? part::unused : part::test;
  if (fold_) {
    const bool by_time = by_ == SplitSpec::By::time;
    const double share = 1 / static_cast<double>(fold_->count + (by_time ? 1 : 0));
    const double start = share * static_cast<double>(fold_->count - 1 - fold_->index);
    if (by_time && place < start) return part::unused;
    if (take(place, by_time ? 0 : start, by_time ? start + share : share)) return part::test;
  }
  if (take(place, 0, validation_share_)) return part::validation;
  if (training_parts_ == 0) return part::unused;
  const auto from_latest = static_cast<std::size_t>(place * static_cast<double>(training_parts_));
  return part::first_training + training_parts_ - 1 - std::min(from_latest, training_parts_ - 1);
}

Router StreamSplit::router() const {
  return [split = *this, number = std::size_t{0}](const Table& table, Dataset& rows) mutable {
    std::vector<std::size_t> parts(table.rows, part::unused);
    for (std::size_t row = 0; row < table.rows; ++row, ++number) {
      if (has_targets(rows.truth, row)) parts[row] = split.part_of(table, row, number);
    }
    return parts;
  };
}

Split StreamSplit::split_sample(const Table& sample, const RowList& rows) const {
  Split split;
  for (const std::uint32_t row : rows) {
    const std::size_t to = part_of(sample, row, sample.subsample.numbers[row]);
    if (sample.subsample.is_drawn[row]) split.add(row, to);
  }
  return split;
}

Error too_few_to_stream(const std::string& source) {
  return {Failure::file,
          source + " has too few different rows, groups or times for its shares and folds",
          "enlarge the shares, use fewer folds, or choose another data.split"};
}

std::vector<double> times_of_sample(const Table& sample, const DataSpec& data) {
  if (data.split.by != SplitSpec::By::time) return {};
  std::vector<double> all;
  const Column& column = split_column(sample);
  for (std::size_t row = 0; row < sample.rows; ++row) {
    if (sample.subsample.is_drawn[row] && !column.is_missing(row))
      all.push_back(time_at(sample, column, row));
  }
  std::ranges::sort(all);
  constexpr std::size_t count = 1'000;
  std::vector<double> times;
  for (std::size_t i = 1; i <= count && !all.empty(); ++i)
    times.push_back(all[i * all.size() / (count + 1)]);
  return times;
}

}  // namespace vnet
