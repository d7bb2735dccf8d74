// The parquet module: all that knows Apache Arrow.

#include "vnet/data/io/parquet/file.hpp"

#include <arrow/array.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/json/api.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <numeric>

#include "vnet/data/io/arrow/exported.hpp"

namespace vnet {
namespace {

void require(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value unwrap(arrow::Result<Value> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

// Every batch brings its whole dictionary, so only a small one saves work.
constexpr std::int64_t small_dictionary_bytes = 8'192;

bool has_small_dictionaries(const parquet::FileMetaData& file, int leaf) {
  for (int group = 0; group < file.num_row_groups(); ++group) {
    const auto chunk = file.RowGroup(group)->ColumnChunk(leaf);
    if (!chunk->has_dictionary_page() ||
        chunk->data_page_offset() - small_dictionary_bytes > chunk->dictionary_page_offset())
      return false;
  }
  return true;
}

// The strings of the `coded` leaves come as a dictionary and codes.
std::unique_ptr<parquet::arrow::FileReader> open_reader(const std::string& path,
                                                        const std::vector<int>& coded) {
  // A little of each column at a time, however large a row group is.
  parquet::ReaderProperties streaming;
  streaming.enable_buffered_stream();
  streaming.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  // Nanoseconds reach only to 2262, and Spark's tables mark an open end with the year 9999.
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  for (const int leaf : coded) properties.set_read_dictionary(leaf, true);
  parquet::arrow::FileReaderBuilder builder;
  require(builder.OpenFile(path, false, streaming));
  return unwrap(builder.properties(properties)->memory_pool(arrow::system_memory_pool())->Build());
}

class ArrowFile final : public ParquetFile {
 public:
  explicit ArrowFile(const char* path) : path_(path), reader_(open_reader(path_, {})) {}

  [[nodiscard]] DataColumns fields() const override {
    DataColumns all;
    for (const auto& field : reader_->manifest().schema_fields)
      all.push_back(described(field, field.field->type()));
    return all;
  }

  [[nodiscard]] std::size_t rows() const override {
    return reader_->parquet_reader()->metadata()->num_rows();
  }

  void select(const std::vector<std::size_t>& fields) override {
    std::vector<int> leaves;
    std::vector<int> coded;
    constexpr std::int64_t values_in_a_list = 512;  // It may be an embedding.
    std::int64_t values_in_a_row = 1;
    for (const std::size_t index : fields) {
      const parquet::arrow::SchemaField& field = reader_->manifest().schema_fields[index];
      const parquet::arrow::SchemaField* item = &field;
      while (!item->is_leaf()) item = &item->children.front();
      const int leaf = item->column_index;
      values_in_a_row += field.is_leaf() ? 1 : values_in_a_list;
      if (arrow::is_string(field.field->type()->id()) &&
          has_small_dictionaries(*reader_->parquet_reader()->metadata(), leaf))
        coded.push_back(leaf);
      const auto place = std::ranges::find(leaves, leaf) - leaves.begin();
      if (place == std::ssize(leaves)) leaves.push_back(leaf);
      outputs_.push_back({static_cast<int>(place), field});
    }
    if (!coded.empty()) reader_ = open_reader(path_, coded);
    std::vector<int> groups(reader_->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    reader_->set_batch_size(std::max<std::int64_t>(131'072 / values_in_a_row, 256));
    batches_ = unwrap(reader_->GetRecordBatchReader(groups, leaves));
  }

  Batch next() override {
    const std::shared_ptr<arrow::RecordBatch> batch = unwrap(batches_->Next());
    if (!batch) return {};
    require(batch->Validate());
    Batch exported{static_cast<std::size_t>(batch->num_rows())};
    for (const auto& [place, field] : outputs_) {
      const auto array = make_exported<ArrowArray>();
      require(arrow::ExportArray(*batch->column(place), array.get()));
      DataColumn& column =
          exported.columns.emplace_back(described(field, batch->column(place)->type()));
      std::get<DataColumn::Arrow>(column.values).chunks.push_back(array);
    }
    return exported;
  }

 private:
  struct Output {
    int place;  // in a batch
    parquet::arrow::SchemaField field;
  };

  // Arrow passes Parquet's ENUM and UUID on as bytes. Only their schemas need to change.
  [[nodiscard]] DataColumn described(const parquet::arrow::SchemaField& stored,
                                     const std::shared_ptr<arrow::DataType>& type) const {
    const auto logical =
        stored.is_leaf() ? reader_->manifest().descr->Column(stored.column_index)->logical_type()
                         : parquet::LogicalType::None();
    std::shared_ptr<arrow::Field> field = stored.field->WithType(type);
    if (logical->is_enum() && type->id() == arrow::Type::BINARY)
      field = field->WithType(arrow::utf8());
    if (logical->is_UUID() && type->id() == arrow::Type::FIXED_SIZE_BINARY)
      field =
          field->WithMetadata(arrow::key_value_metadata({"ARROW:extension:name"}, {"arrow.uuid"}));
    const auto schema = make_exported<ArrowSchema>();
    require(arrow::ExportField(*field, schema.get()));
    // A dictionary that the file's own schema lacks is only a quick way to read strings.
    // Arrow restores only those of strings, so the schema that the writer stored is asked too.
    const auto& written = reader_->manifest().origin_schema;
    const auto as_written = written ? written->GetFieldByName(field->name()) : nullptr;
    const bool has_categories =
        logical->is_enum() ||
        (as_written ? as_written : stored.field)->type()->id() == arrow::Type::DICTIONARY;
    return {field->name(), DataColumn::Arrow{schema, {}},
            has_categories ? DataColumn::Settled::as_categories : DataColumn::Settled::as_strings};
  }

  std::string path_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<Output> outputs_;
};

}  // namespace

void vnet_write_parquet(std::span<const ParquetField> fields, std::string_view lines,
                        std::string& bytes) {
  const std::array types{arrow::float64(), arrow::int64(), arrow::boolean(), arrow::utf8()};
  arrow::FieldVector typed;
  for (const auto& [name, type] : fields)
    typed.push_back(arrow::field(name, types.at(static_cast<std::size_t>(type))));
  arrow::json::ParseOptions parsing;
  parsing.explicit_schema = arrow::schema(typed);
  const arrow::json::ReadOptions reading{.use_threads = false, .block_size = 32 << 20};
  const auto input =
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(lines));
  const std::shared_ptr<arrow::Table> table =
      unwrap(lines.empty() ? arrow::Table::MakeEmpty(parsing.explicit_schema)
                           : unwrap(arrow::json::TableReader::Make(arrow::system_memory_pool(),
                                                                   input, reading, parsing))
                                 ->Read());
  const auto output = unwrap(arrow::io::BufferOutputStream::Create());
  require(parquet::arrow::WriteTable(*table, arrow::system_memory_pool(), output));
  bytes = unwrap(output->Finish())->ToString();
}

void vnet_open_parquet(const char* path, std::unique_ptr<ParquetFile>& file) {
  file = std::make_unique<ArrowFile>(path);
}

}  // namespace vnet
