#include "vnet/io/table_reader.hpp"

#include <fmt/format.h>

#include <utility>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/parallel.hpp"
#include "vnet/io/file_list.hpp"
#include "vnet/io/idx/reader.hpp"
#include "vnet/table/subsampler.hpp"

namespace vnet {
namespace {

class CsvReader final : public TableReader {
 public:
  CsvReader(ByteSource bytes, const Dialect& dialect, const csv::Expected& expected, Notes& notes)
      : file_(std::move(bytes), dialect, expected, notes),
        heading_{file_.name(), file_.layout().names, file_.layout().has_header,
                 file_.layout().repeated} {
    if (heading_.names.empty()) throw no_rows(file_.name());
  }

  [[nodiscard]] const Heading& heading() const override { return heading_; }

  bool take(const Selection& /*selection*/, Block& piece) override {
    return file_.next(piece.block);
  }

  void parse(const Selection& selection, Block& piece) const override {
    reset(selection, piece);
    Table& table = piece.table;
    file_.split(piece.block, selection.empty_rows,
                [&](std::span<const std::string_view> cells, std::size_t line) {
                  for (Column& column : table.columns) column.cells.push(cells[column.position]);
                  for (const std::size_t position : selection.copied)
                    piece.copied.emplace_back(cells[position]);
                  table.lines.push_back(line);
                });
    table.rows = table.lines.size();
  }

 private:
  [[nodiscard]] std::optional<double> progress() const override { return file_.progress(); }

  csv::File file_;
  Heading heading_;
};

void append(Table& whole, const Table& part) {
  for (std::size_t i = 0; i < whole.columns.size(); ++i)
    whole.columns[i].cells.append(part.columns[i].cells);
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

// Joins pieces into one table, and refuses as early as it can a file that will not fit in memory.
class Assembler {
 public:
  void start(Table first, std::optional<double> share_read) {
    whole_ = std::move(first);
    constexpr std::size_t cells_to_judge_by = 10'000;
    if (!share_read || *share_read <= 0 || *share_read >= 1 ||
        whole_.rows * whole_.columns.size() < cells_to_judge_by)
      return;
    check(memory_for(whole_) / *share_read);
    constexpr double margin = 1.05;
    const auto rows =
        static_cast<std::size_t>(margin * static_cast<double>(whole_.rows) / *share_read);
    for (Column& column : whole_.columns) column.cells.reserve(rows);
    if (!whole_.is_idx()) whole_.lines.reserve(rows);
    prefer_huge_pages(whole_.lines.data(), whole_.lines.capacity() * sizeof(std::size_t));
  }

  void add(const Table& part) {
    append(whole_, part);
    // A pipe has no size to go by, and an estimate can be too low.
    if (const double bytes = memory_for(whole_); bytes > 1.25 * checked_bytes_) check(bytes);
  }

  [[nodiscard]] Table finish() { return std::move(whole_); }

 private:
  void check(double bytes) {
    require_room_for_rows(bytes, whole_.source);
    checked_bytes_ = bytes;
  }

  Table whole_;
  double checked_bytes_ = 0;
};

}  // namespace

Error no_rows(const std::string& source) {
  return {Failure::file, source + " has no rows of data",
          "check that it is the right file, and complete"};
}

std::unique_ptr<TableReader> TableReader::open(const Source& source, const Dialect& dialect,
                                               const csv::Expected& expected, Notes& notes) {
  std::vector<Path> files = files_of(source);
  return files.size() > 1 ? open_all(std::move(files), dialect, expected, notes)
                          : open_file(files.front(), dialect, expected, notes, source.labels);
}

std::unique_ptr<TableReader> TableReader::open_file(const Path& file, const Dialect& dialect,
                                                    const csv::Expected& expected, Notes& notes,
                                                    const Path& labels) {
  ByteSource bytes(file);
  if (!labels.empty() || (looks_like_idx(bytes) && dialect.encoding.empty()))
    return open_idx(std::move(bytes), labels, notes);
  return std::make_unique<CsvReader>(std::move(bytes), dialect, expected, notes);
}

void TableReader::reset(const Selection& selection, Block& piece) const {
  Table& table = piece.table;
  if (table.columns.size() != selection.columns.size()) table.columns = selection.columns;
  for (Column& column : table.columns) column.cells.clear();
  table.source = heading().source;
  table.lines.clear();
  piece.copied.clear();
}

Table TableReader::read_all(const Selection& selection, std::size_t threads) {
  std::vector<Block> pieces(threads_for_streaming(threads));
  const auto read = [&](const std::function<void(Table&)>& use) {
    run_in_order(pieces.size(),
                 {[&](std::size_t worker) { return take(selection, pieces[worker]); },
                  [&](std::size_t worker) { parse(selection, pieces[worker]); },
                  [&](std::size_t worker) { use(pieces[worker].table); }});
  };
  if (selection.extent == Extent::sample) {
    // A cell may take 12 bytes, and twice that while the sample is halved.
    constexpr double most_cells = 16e6;
    Subsampler sampler(static_cast<std::size_t>(std::min(most_cells, memory_limit() / 64)));
    read([&](const Table& piece) { sampler.add(piece); });
    return sampler.finish();
  }
  take_at_once(selection);
  Assembler assembler;
  bool first = true;
  read([&](Table& piece) {
    // The first piece is done alone, so `progress` is about it.
    std::exchange(first, false) ? assembler.start(std::exchange(piece, {}), progress())
                                : assembler.add(piece);
  });
  return assembler.finish();
}

}  // namespace vnet
