#include "vnet/data/table/subsampler.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "vnet/core/limits.hpp"
#include "vnet/core/random.hpp"

namespace vnet {

bool Subsampler::is_drawn(std::size_t number) const { return survives(number, halvings_); }

// Whether the target holds classes is not yet known. A quantity soon has too many values for that.
bool Subsampler::shows_new_class(const Table& block, std::size_t row) {
  const auto target = std::ranges::find(block.columns, Role::target, &Column::role);
  if (target == block.columns.end() || classes_.size() > limits::classes) return false;
  const Cell cell = target->cells[row];
  return cell.is_text() ? classes_.emplace(std::string(target->cells.texts()[cell.index()])).second
                        : classes_.emplace(target->cells.number(cell)).second;
}

void Subsampler::start(const Table& example) {
  sample_ = {.source = example.source, .traits = example.traits, .files = example.files};
  for (const Column& column : example.columns) sample_.columns.push_back(column.outline());
  if (example.pixels)
    sample_.pixels = std::make_shared<Pixels>(Pixels::from_shape({0, example.pixels->shape(1)}));
}

void Subsampler::keep(const Table& from, std::size_t row, std::size_t number) {
  for (std::size_t i = 0; i < from.columns.size(); ++i)
    sample_.columns[i].cells.push_from(from.columns[i].cells, row);
  if (from.pixels)
    bytes_.insert(bytes_.end(), &(*from.pixels)(row, 0),
                  &(*from.pixels)(row, 0) + from.pixels->shape(1));
  sample_.lines.push_back(from.lines[row]);
  sample_.subsample.numbers.push_back(number);
  ++sample_.rows;
  if (is_drawn(number)) ++drawn_;
}

Table Subsampler::take_sample() {
  if (sample_.pixels) {
    sample_.pixels->resize({sample_.rows, sample_.pixels->shape(1)});
    std::ranges::copy(std::exchange(bytes_, {}), sample_.pixels->data());
  }
  return std::move(sample_);
}

void Subsampler::halve() {
  const Table old = take_sample();
  start(old);
  ++halvings_;
  drawn_ = 0;
  for (std::size_t row = 0; row < old.rows; ++row) {
    const std::size_t number = old.subsample.numbers[row];
    if (is_drawn(number) || first_of_a_class_.contains(number)) keep(old, row, number);
  }
}

void Subsampler::add(const Table& block) {
  constexpr std::size_t fewest_rows = 200;
  constexpr std::size_t cells_of_bookkeeping = 8;  // for each row: its line, number, truth and part
  if (rows_seen_ == 0) start(block);
  for (std::size_t i = 0; i < block.columns.size(); ++i)
    sample_.columns[i].adopt_types(block.columns[i]);
  for (std::size_t row = 0; row < block.rows; ++row) {
    const std::size_t number = rows_seen_++;
    const bool is_first = shows_new_class(block, row);
    if (is_first) first_of_a_class_.insert(number);
    if (is_first || is_drawn(number)) keep(block, row, number);
    if (drawn_ > std::max(fewest_rows, most_cells_ / (block.columns.size() +
                                                      (block.pixels ? block.pixels->shape(1) : 0) +
                                                      cells_of_bookkeeping)))
      halve();
  }
  // Free text and lists can outweigh any count of cells.
  constexpr std::size_t bytes_for_a_cell = 16;
  const auto bytes = [this] {
    return std::accumulate(
        sample_.columns.begin(), sample_.columns.end(), std::size_t{0},
        [](std::size_t sum, const Column& column) { return sum + column.cells.texts().bytes(); });
  };
  while (drawn_ > fewest_rows && bytes() > bytes_for_a_cell * most_cells_) halve();
}

Table Subsampler::finish() {
  Subsample& subsample = sample_.subsample;
  subsample.file_rows = rows_seen_;
  for (const std::size_t number : subsample.numbers) subsample.is_drawn.push_back(is_drawn(number));
  return take_sample();
}

}  // namespace vnet
