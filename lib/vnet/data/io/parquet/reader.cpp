#include <fmt/format.h>

#include <set>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/arrow/type.hpp"
#include "vnet/data/io/csv/row_checks.hpp"
#include "vnet/data/io/parquet/file.hpp"
#include "vnet/data/io/parquet/library.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/io/typed_cells.hpp"

namespace vnet {

namespace {

class ParquetReader final : public TableReader {
 public:
  ParquetReader(const ParquetLibrary& library, const Path& path,
                std::vector<PartitionValue> partitions, Notes& notes)
      : TableReader({.source = path.string(), .is_named = true}) {
    DataColumns fields;
    guarded([&] {
      library.open(path.string().c_str(), file_);
      fields = file_->fields();
    });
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
      const ArrowSchema& schema = *std::get<DataColumn::Arrow>(fields[i].values).schema;
      const bool is_flat =
          type_of(schema.dictionary != nullptr ? *schema.dictionary : schema).kind !=
          ArrowKind::nested;
      if (is_flat) fields_.push_back(i);
      (is_flat ? heading_.names : nested).push_back(composed(name));
    }
    for (PartitionValue& value : partitions) {
      if (!seen.insert(value.name).second) continue;
      heading_.names.push_back(value.name);
      partitions_.push_back(std::move(value));
    }
    note_nested(heading_.source, nested, notes);
    if (heading_.names.empty()) throw no_rows(heading_.source);
  }

  [[nodiscard]] std::optional<double> progress() const override {
    return static_cast<double>(taken_) /
           static_cast<double>(std::max<std::size_t>(file_->rows(), 1));
  }

  bool take(const Selection& selection, Block& block) override {
    const bool is_first = !std::exchange(has_started_, true);
    ParquetFile::Batch batch;
    guarded([&] {
      if (is_first) file_->select(fields_for(selection));
      batch = file_->next();
    });
    const std::size_t rows = batch.rows;
    block.parse = [this, &selection, &block, batch = std::move(batch), before = taken_] {
      guarded([&] { fill(block, selection, batch, before); });
    };
    taken_ += rows;
    block.is_last = taken_ >= file_->rows();
    return rows > 0 || is_first;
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

  [[nodiscard]] std::vector<std::size_t> fields_for(const Selection& selection) const {
    std::vector<std::size_t> fields;
    const auto add = [&](std::size_t position) {
      if (position < fields_.size()) fields.push_back(fields_[position]);
    };
    for (const Column& column : selection.columns) add(column.position);
    std::ranges::for_each(selection.copied, add);
    return fields;
  }

  void fill(Block& block, const Selection& selection, const ParquetFile::Batch& batch,
            std::size_t rows_before) const {
    block.reset(heading_, selection);
    if (batch.rows == 0) return;
    auto next_field = batch.columns.begin();
    const auto column_at = [&](std::size_t position) {
      if (position < fields_.size()) return *next_field++;
      const auto& [name, text] = partitions_[position - fields_.size()];
      return DataColumn{name, DataColumn::Texts(batch.rows, text)};
    };
    for (Column& column : block.table.columns)
      fill_column(column, column_at(column.position), 0, batch.rows, rows_before);
    std::vector<std::vector<std::string>> copied;
    for (const std::size_t position : selection.copied)
      copied.push_back(texts_of(column_at(position)));
    for (std::size_t row = 0; row < batch.rows; ++row) {
      block.table.lines.push_back(rows_before + row + 1);
      for (std::vector<std::string>& texts : copied) block.copied.push_back(std::move(texts[row]));
    }
    block.table.rows = batch.rows;
  }

  std::unique_ptr<ParquetFile> file_;
  std::vector<std::size_t> fields_;         // for each of the heading's first names
  std::vector<PartitionValue> partitions_;  // for the others
  std::size_t taken_ = 0;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<TableReader> open_parquet(const ByteSource& bytes, const Path& file,
                                          std::vector<PartitionValue> partitions, Notes& notes) {
  if (!bytes.is_plain_file())
    throw Error(Failure::file,
                bytes.name() + " is a Parquet file, which cannot be read from a pipe or from gzip",
                "pass the path of the file itself, or convert it to CSV");
  ParquetLibrary library;
  try {
    library = parquet_library();
  } catch (const Error& error) {
    throw Error(Failure::file, bytes.name() + " is a Parquet file, but " + error.what(),
                "use the Python package with pyarrow, or build the module with ./dev parquet; or "
                "pipe the file in as CSV: duckdb -csv -c \"from "
                "'FILE'\" | vnet ... --data -");
  }
  return std::make_unique<ParquetReader>(library, file, std::move(partitions), notes);
}

}  // namespace vnet
