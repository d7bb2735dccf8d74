
#include <fmt/format.h>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/subsampler.hpp"

namespace vnet {
namespace {

void append(Table& whole, const Table& part) {
  for (std::size_t i = 0; i < whole.columns.size(); ++i) {
    whole.columns[i].cells.append(part.columns[i].cells);
    whole.columns[i].adopt_types(part.columns[i]);
  }
  whole.lines.insert(whole.lines.end(), part.lines.begin(), part.lines.end());
  whole.rows += part.rows;
  if (whole.rows > limits::rows) {
    throw Error(Failure::file,
                fmt::format("{} has more than {}", whole.source, counted(limits::rows, "row")),
                "train on a sample of it");
  }
}

// The cells, and as many floats again for the features that they will become.
double memory_for(const Table& table) {
  std::size_t bytes = table.lines.size() * sizeof(std::size_t);
  for (const Column& column : table.columns)
    bytes += column.cells.bytes() + table.rows * sizeof(float);
  return static_cast<double>(bytes);
}

// Joins blocks into one table, and refuses as early as it can a file that will not fit in memory.
class Assembler {
 public:
  explicit Assembler(const TableReader& reader) : reader_(reader) {}

  void add(Table& part) {
    if (!started_) return start(std::exchange(part, {}));
    append(whole_, part);
    // A pipe has no size to go by, and an estimate can be too low.
    if (const double bytes = memory_for(whole_); bytes > 1.25 * checked_bytes_) check(bytes);
  }

  [[nodiscard]] Table finish() { return std::move(whole_); }

 private:
  // The first block is done alone, so the reader's progress is about it.
  void start(Table first) {
    started_ = true;
    whole_ = std::move(first);
    const double share_read = reader_.progress().value_or(0);
    constexpr std::size_t cells_to_judge_by = 10'000;
    if (share_read <= 0 || share_read >= 1 ||
        whole_.rows * whole_.columns.size() < cells_to_judge_by)
      return;
    check(memory_for(whole_) / share_read);
    constexpr double margin = 1.05;
    const auto rows =
        static_cast<std::size_t>(margin * static_cast<double>(whole_.rows) / share_read);
    for (Column& column : whole_.columns) column.cells.reserve(rows);
    whole_.lines.reserve(rows);
    prefer_huge_pages(whole_.lines.data(), whole_.lines.capacity() * sizeof(std::size_t));
  }

  void check(double bytes) {
    require_room_for_rows(bytes, whole_.source);
    checked_bytes_ = bytes;
  }

  const TableReader& reader_;
  bool started_ = false;
  Table whole_;
  double checked_bytes_ = 0;
};

}  // namespace

Table read_table(TableReader& reader, const Selection& selection, std::size_t threads) {
  std::vector<Block> blocks(threads_for_streaming(threads));
  const auto collect = [&](auto collector) {
    run_in_order(
        blocks.size(),
        {.take = [&](std::size_t worker) { return reader.take(selection, blocks[worker]); },
         .work = [&](std::size_t worker) { blocks[worker].parse(); },
         .finish = [&](std::size_t worker) { collector.add(blocks[worker].table); }});
    return collector.finish();
  };
  if (selection.extent == Extent::sample) {
    // A cell may take 12 bytes, and twice that while the sample is halved.
    constexpr double most_cells = 16e6;
    return collect(Subsampler(static_cast<std::size_t>(std::min(most_cells, memory_limit() / 64))));
  }
  reader.take_at_once(selection);
  return collect(Assembler(reader));
}

}  // namespace vnet
