#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/numpy/array.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/io/typed_cells.hpp"

namespace vnet {
namespace {

struct NamedArray {
  std::string name;
  NumpyArray array;
};

class ArraysReader final : public TableReader {
 public:
  // The heading has no names yet. If `has_targets`, the last array holds them.
  ArraysReader(Heading heading, std::vector<NamedArray> arrays, bool has_targets)
      : TableReader(std::move(heading)), arrays_(std::move(arrays)) {
    for (const NamedArray& named : arrays_)
      add_columns(named, has_targets && &named == &arrays_.back());
    if (heading_.names.empty() || rows() == 0) throw no_rows(heading_.source);
    if (!has_targets) return;
    heading_.labels = arrays_.back().array.columns();
    heading_.labels_name = arrays_.back().name;
  }

  [[nodiscard]] std::optional<double> progress() const override {
    return static_cast<double>(taken_) / static_cast<double>(rows());
  }

  bool take(const Selection& selection, Block& block) override {
    const std::size_t first = taken_;
    taken_ = std::min(rows(), first + (std::size_t{128} << 10) / places_.size() + 1);
    block.is_last = taken_ == rows();
    block.parse = [this, &selection, &block, first, end = taken_] {
      fill(block, selection, first, end);
    };
    return first < rows();
  }

 private:
  [[nodiscard]] std::size_t rows() const { return arrays_.front().array.rows(); }

  void add_columns(const NamedArray& named, bool holds_targets) {
    const auto& [name, array] = named;
    if (array.rows() != rows())
      throw Error(
          Failure::file,
          fmt::format("{}: {} has {}, but {} has {}", heading_.source, quote(name),
                      counted(array.rows(), "row"), quote(arrays_.front().name),
                      with_commas(rows())),
          "give all arrays a row for each sample, and save test rows in a file of their own");
    if (places_.size() + array.columns() > limits::columns)
      throw csv::too_many_columns(heading_.source);
    heading_.arrays.push_back(
        {heading_.is_named ? name : ArrayColumns::unnamed, places_.size(), array.columns()});
    for (std::size_t i = 0; i < array.columns(); ++i) {
      places_.emplace_back(&array, i);
      const std::string own = array.columns() == 1 ? name : fmt::format("{}_{}", name, i + 1);
      // One-hot labels name the classes, so their names must not depend on the features' count.
      const std::string unnamed = holds_targets && array.columns() > 1
                                      ? fmt::format("y_{}", i + 1)
                                      : std::to_string(places_.size());
      heading_.names.push_back(heading_.is_named ? own : unnamed);
      if (find_invalid_utf8(heading_.names.back()) || !seen_.insert(heading_.names.back()).second)
        throw Error(
            Failure::file,
            fmt::format("{}: the name {} is taken, or not UTF-8", heading_.source, quote(own)),
            "rename that array");
    }
  }

  void fill(Block& block, const Selection& selection, std::size_t first, std::size_t end) const
      try {
    const auto column_at = [&](std::size_t position) {
      return places_[position].first->column(places_[position].second, first, end);
    };
    block.reset(heading_, selection);
    for (Column& column : block.table.columns)
      fill_column(column, column_at(column.position), 0, end - first, first);
    std::vector<std::vector<std::string>> copied;
    for (const std::size_t position : selection.copied)
      copied.push_back(texts_of(column_at(position)));
    for (std::size_t row = first; row < end; ++row) {
      block.table.lines.push_back(row + 1);
      for (std::vector<std::string>& texts : copied)
        block.copied.push_back(std::move(texts[row - first]));
    }
    block.table.rows = end - first;
  } catch (const Error& error) {
    throw Error(Failure::file, heading_.source + ": " + error.what(), error.hint());
  }

  std::vector<NamedArray> arrays_;
  std::vector<std::pair<const NumpyArray*, std::size_t>> places_;  // of each column
  std::set<std::string> seen_;
  std::size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<TableReader> open_npy(ByteSource bytes, const Path& labels) {
  const std::string source = bytes.name();
  std::vector<NamedArray> arrays;
  arrays.push_back({source, NumpyArray(std::move(bytes))});
  if (!labels.empty()) arrays.push_back({labels.string(), NumpyArray(ByteSource(labels))});
  return std::make_unique<ArraysReader>(Heading{source}, std::move(arrays), !labels.empty());
}

std::unique_ptr<TableReader> open_npz(const Archive& archive, const Expected& expected) {
  std::vector<NamedArray> arrays;
  for (const std::string& file : archive.files()) {
    NumpyArray array(archive.open(file));
    if (!array.is_scalar()) arrays.push_back({Path(file).stem().string(), std::move(array)});
  }
  if (arrays.empty()) throw no_rows(archive.name());
  const bool names_one = expected.needed == 0 && expected.names.size() == 1;
  const auto targets =
      std::ranges::find(arrays, names_one ? expected.names.front() : "y", &NamedArray::name);
  const bool has_targets = targets != arrays.end();
  if (has_targets) std::rotate(targets, targets + 1, arrays.end());
  return std::make_unique<ArraysReader>(Heading{.source = archive.name(), .is_named = true},
                                        std::move(arrays), has_targets);
}

}  // namespace vnet
