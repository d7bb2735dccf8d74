// The parquet module: all that knows Apache Arrow.

#include "vnet/data/io/parquet/file.hpp"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "vnet/spec/shape.hpp"

namespace vnet {
namespace {

using SharedArray = std::shared_ptr<arrow::Array>;
using SharedType = std::shared_ptr<arrow::DataType>;

void require(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value unwrap(arrow::Result<Value> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

SharedArray cast(const SharedArray& array, const SharedType& type) {
  return unwrap(arrow::compute::Cast(*array, type, arrow::compute::CastOptions::Unsafe()));
}

const arrow::DataType& value_type(const std::shared_ptr<arrow::DataType>& type) {
  return type->id() == arrow::Type::DICTIONARY
             ? *static_cast<const arrow::DictionaryType&>(*type).value_type()
             : *type;
}

bool holds_text(arrow::Type::type id) {
  return arrow::is_string(id) || id == arrow::Type::STRING_VIEW;
}

bool is_flat(const std::shared_ptr<arrow::DataType>& type) {
  const arrow::Type::type id = value_type(type).id();
  return id == arrow::Type::NA || arrow::is_primitive(id) || arrow::is_decimal(id) ||
         holds_text(id);
}

DataColumn::Texts texts_of(const SharedArray& array) {
  // In UTC, which needs no table of time zones.
  const auto* const stamp = dynamic_cast<const arrow::TimestampType*>(array->type().get());
  const SharedArray texts =
      cast(stamp != nullptr ? unwrap(array->View(arrow::timestamp(stamp->unit()))) : array,
           arrow::large_utf8());
  DataColumn::Texts cells;
  cells.reserve(texts->length());
  for (const std::optional<std::string_view> text :
       static_cast<const arrow::LargeStringArray&>(*texts))
    cells.emplace_back(text.value_or(""));
  return cells;
}

template <class Array, class Convert>
std::vector<double> numbers_in(const SharedArray& array, const Convert& convert) {
  std::vector<double> numbers;
  numbers.reserve(array->length());
  for (const auto value : static_cast<const Array&>(*array))
    numbers.push_back(value ? convert(*value) : std::nan(""));
  return numbers;
}

constexpr std::int64_t seconds_in_a_day = 86'400;

// Of a timestamp, a time of day, a date in milliseconds, or a duration.
std::int64_t ticks_in_a_second(const arrow::DataType& type) {
  arrow::TimeUnit::type unit = arrow::TimeUnit::MILLI;
  if (const auto* const stamp = dynamic_cast<const arrow::TimestampType*>(&type))
    unit = stamp->unit();
  if (const auto* const time = dynamic_cast<const arrow::TimeType*>(&type)) unit = time->unit();
  if (const auto* const duration = dynamic_cast<const arrow::DurationType*>(&type))
    unit = duration->unit();
  return std::array<std::int64_t, 4>{1, 1'000, 1'000'000, 1'000'000'000}.at(unit);
}

DataColumn column_of(std::string name, SharedArray array, bool as_text) {
  DataColumn column{std::move(name), {}};
  if (const auto* const coded = dynamic_cast<const arrow::DictionaryType*>(array->type().get())) {
    array = cast(array, coded->value_type());
    as_text = true;
  }
  const arrow::Type::type id = array->type_id();
  const bool is_duration = id == arrow::Type::DURATION;
  if (as_text || !(arrow::is_numeric(id) || arrow::is_temporal(id) || is_duration)) {
    column.values = texts_of(array);
  } else if (arrow::is_numeric(id)) {
    column.values = numbers_in<arrow::DoubleArray>(cast(array, arrow::float64()), std::identity{});
  } else {
    const SharedArray ticks = cast(
        unwrap(array->View(array->type()->byte_width() == 4 ? arrow::int32() : arrow::int64())),
        arrow::int64());
    const std::int64_t second = ticks_in_a_second(*array->type());
    const std::int64_t day = id == arrow::Type::DATE32 ? 1 : second * seconds_in_a_day;
    // Whole days and the rest apart, as a date in a text is read.
    std::vector<double> values = numbers_in<arrow::Int64Array>(ticks, [&](std::int64_t count) {
      if (is_duration) return static_cast<double>(count) / static_cast<double>(second);
      const std::int64_t days = count / day - (count % day < 0 ? 1 : 0);
      return static_cast<double>(days) + static_cast<double>((count % day + day) % day) /
                                             static_cast<double>(second) / seconds_in_a_day;
    });
    if (is_duration) {
      column.values = std::move(values);
    } else {
      column.values = DataColumn::Dates{std::move(values)};
    }
  }
  return column;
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

ParquetFile::Values values_of(std::string name, const SharedArray& array, bool as_text) {
  const auto* const coded = dynamic_cast<const arrow::DictionaryArray*>(array.get());
  const auto* const texts = coded != nullptr
                                ? dynamic_cast<const arrow::StringArray*>(coded->dictionary().get())
                                : nullptr;
  if (texts == nullptr || texts->total_values_length() > small_dictionary_bytes)
    return {column_of(std::move(name), array, as_text)};

  DataColumn::Texts distinct = texts_of(coded->dictionary());
  const auto gap = static_cast<std::uint32_t>(distinct.size());
  distinct.emplace_back();
  ParquetFile::Values values{{std::move(name), std::move(distinct)}};
  values.codes.reserve(array->length());
  const SharedArray indices = cast(coded->indices(), arrow::uint32());
  for (const auto code : static_cast<const arrow::UInt32Array&>(*indices))
    values.codes.push_back(code.value_or(gap));
  return values;
}

DataColumn::Settled settled_by(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY) return DataColumn::Settled::as_categories;
  return holds_text(type.id()) ? DataColumn::Settled::as_strings : DataColumn::Settled::no;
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
  for (const int leaf : coded) properties.set_read_dictionary(leaf, true);
  parquet::arrow::FileReaderBuilder builder;
  require(builder.OpenFile(path, false, streaming));
  return unwrap(builder.properties(properties)->memory_pool(arrow::system_memory_pool())->Build());
}

class ArrowFile final : public ParquetFile {
 public:
  explicit ArrowFile(const char* path) : path_(path), reader_(open_reader(path_, {})) {}

  [[nodiscard]] std::vector<Field> fields() const override {
    std::vector<Field> all;
    for (const auto& field : reader_->manifest().schema_fields)
      all.push_back({field.field->name(), is_flat(field.field->type())});
    return all;
  }

  [[nodiscard]] std::size_t rows() const override {
    return reader_->parquet_reader()->metadata()->num_rows();
  }

  void select(std::vector<Wanted> wanted) override {
    std::vector<int> leaves;
    std::vector<int> coded;
    for (const auto& [field, as_text] : wanted) {
      const int leaf = reader_->manifest().schema_fields[field].column_index;
      const DataColumn::Settled settled =
          settled_by(*reader_->manifest().schema_fields[field].field->type());
      if (settled == DataColumn::Settled::as_strings &&
          has_small_dictionaries(*reader_->parquet_reader()->metadata(), leaf))
        coded.push_back(leaf);
      const auto place = std::ranges::find(leaves, leaf) - leaves.begin();
      if (place == std::ssize(leaves)) leaves.push_back(leaf);
      outputs_.push_back({static_cast<int>(place), as_text, settled});
    }
    if (!coded.empty()) reader_ = open_reader(path_, coded);
    std::vector<int> groups(reader_->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    reader_->set_batch_size(std::max<std::int64_t>(131'072 / (std::ssize(leaves) + 1), 256));
    batches_ = unwrap(reader_->GetRecordBatchReader(groups, leaves));
  }

  Batch next() override {
    const std::shared_ptr<arrow::RecordBatch> batch = unwrap(batches_->Next());
    if (!batch) return {};
    return {
        static_cast<std::size_t>(batch->num_rows()), [this, batch] {
          require(batch->ValidateFull());
          std::vector<Values> columns;
          for (const auto& [place, as_text, settled] : outputs_) {
            columns.push_back(values_of(batch->column_name(place), batch->column(place), as_text));
            columns.back().column.settled = settled;
          }
          return columns;
        }};
  }

 private:
  struct Output {
    int place;  // in a batch
    bool as_text;
    DataColumn::Settled settled;
  };

  std::string path_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<Output> outputs_;
};

}  // namespace

void vnet_open_parquet(const char* path, std::unique_ptr<ParquetFile>& file) {
  file = std::make_unique<ArrowFile>(path);
}

}  // namespace vnet
