#include "vnet/data/io/parquet/reader.hpp"

#include <fmt/format.h>

#include <set>

#include "vnet/core/limits.hpp"
#include "vnet/core/module.hpp"
#include "vnet/data/io/column_reader.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/parquet/file.hpp"

namespace vnet {

namespace {

void fill_from(const ParquetFile::Values& values, Column& column, std::size_t rows,
               std::size_t rows_before) {
  if (values.codes.empty()) return fill_column(column, values.column, 0, rows, rows_before);
  fill_column(column, values.column, 0, std::get<DataColumn::Texts>(values.column.values).size());
  const Cells distinct = std::exchange(column.cells, {});
  for (const std::uint32_t code : values.codes) column.cells.push_from(distinct, code);
}

const std::string& text_at(const ParquetFile::Values& values, std::size_t row) {
  return std::get<DataColumn::Texts>(
      values.column.values)[values.codes.empty() ? row : values.codes[row]];
}

class ParquetReader final : public TableReader {
 public:
  ParquetReader(decltype(vnet_open_parquet)* open, const Path& path, Notes& notes)
      : heading_{.source = path.string(), .is_named = true} {
    guarded([&] { open(path.c_str(), file_); });
    const std::vector<ParquetFile::Field> fields = file_->fields();
    if (fields.size() > limits::columns) throw csv::too_many_columns(heading_.source);
    std::vector<std::string> nested;
    std::set<std::string> seen;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string& name = fields[i].name;
      if (find_invalid_utf8(name) || !seen.insert(composed(name)).second)
        throw Error(
            Failure::file,
            fmt::format("{}: the name of column {} is taken, or not UTF-8", heading_.source, i + 1),
            "rename it");
      if (name.starts_with("__index_level_")) continue;  // pandas' numbers of the rows
      if (fields[i].is_flat) fields_.push_back(i);
      (fields[i].is_flat ? heading_.names : nested).push_back(composed(name));
    }
    note_nested(heading_.source, nested, notes);
    if (heading_.names.empty()) throw no_rows(heading_.source);
  }

  [[nodiscard]] const Heading& heading() const override { return heading_; }

  [[nodiscard]] std::optional<double> progress() const override {
    return static_cast<double>(taken_) /
           static_cast<double>(std::max<std::size_t>(file_->rows(), 1));
  }

  bool take(const Selection& selection, Block& block) override {
    const bool is_first = !std::exchange(has_started_, true);
    ParquetFile::Batch batch;
    guarded([&] {
      if (is_first) file_->select(wanted_by(selection));
      batch = file_->next();
    });
    block.parse = [this, &selection, &block, batch, before = taken_] {
      guarded([&] { fill(block, selection, batch, before); });
    };
    taken_ += batch.rows;
    block.is_last = taken_ >= file_->rows();
    return batch.rows > 0 || is_first;
  }

 private:
  void guarded(const std::function<void()>& action) const {
    try {
      action();
    } catch (const Error& error) {
      throw Error(Failure::file, heading_.source + ": " + error.what(), error.hint());
    } catch (const std::exception& error) {
      throw Error(Failure::file,
                  fmt::format("{} cannot be read as Parquet: {}", heading_.source,
                              shortened(printable(error.what()), 200)),
                  "it may be damaged or cut short; write or fetch it again");
    }
  }

  [[nodiscard]] std::vector<ParquetFile::Wanted> wanted_by(const Selection& selection) const {
    std::vector<ParquetFile::Wanted> wanted;
    wanted.reserve(selection.columns.size() + selection.copied.size());
    for (const Column& column : selection.columns)
      wanted.push_back({fields_[column.position],
                        column.kind == ColumnKind::category || column.role == Role::segment});
    for (const std::size_t position : selection.copied) wanted.push_back({fields_[position], true});
    return wanted;
  }

  void fill(Block& block, const Selection& selection, const ParquetFile::Batch& batch,
            std::size_t rows_before) const {
    block.reset(heading_, selection);
    if (batch.rows == 0) return;
    const std::vector<ParquetFile::Values> columns = batch.columns();
    for (std::size_t i = 0; i < block.table.columns.size(); ++i)
      fill_from(columns[i], block.table.columns[i], batch.rows, rows_before);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      block.table.lines.push_back(rows_before + row + 1);
      for (const auto& copied : std::span(columns).subspan(block.table.columns.size()))
        block.copied.push_back(text_at(copied, row));
    }
    block.table.rows = batch.rows;
  }

  Heading heading_;
  std::unique_ptr<ParquetFile> file_;
  std::vector<std::size_t> fields_;  // for each name of the heading
  std::size_t taken_ = 0;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<TableReader> open_parquet(const ByteSource& bytes, const Path& file, Notes& notes) {
  if (!bytes.stored_size() || bytes.compressed() || file == "-")
    throw Error(Failure::file,
                bytes.name() + " is a Parquet file, which cannot be read from a pipe or from gzip",
                "pass the path of the file itself, or convert it to CSV");
  decltype(vnet_open_parquet)* open = nullptr;
  try {
    open = load_module_function<decltype(vnet_open_parquet)>("parquet", "vnet_open_parquet");
  } catch (const Error& error) {
    throw Error(Failure::file, bytes.name() + " is a Parquet file, but " + error.what(),
                "build it with ./dev parquet; or pipe the file in as CSV: duckdb -csv -c \"from "
                "'FILE'\" | vnet ... --data -");
  }
  return std::make_unique<ParquetReader>(open, file, notes);
}

}  // namespace vnet
