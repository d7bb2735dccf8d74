#include <array>
#include <cmath>

#include "vnet/core/text.hpp"
#include "vnet/data/io/arrow/exported.hpp"
#include "vnet/data/io/arrow/values.hpp"

#include "boundary.hpp"
#include "handles.hpp"

namespace vnet::c {
namespace {

// An Arrow array over the caller's values.
struct PlainArray {
  std::string format;
  std::vector<std::uint8_t> validity;
  std::array<const void*, 2> buffers{};
  ArrowSchema schema{};
  ArrowArray array{};
};

// Whether the format is one of Arrow's for a number, a date, a time, a duration or a timestamp.
bool is_plain(std::string_view format) {
  constexpr std::string_view numbers = "cCsSiIlLefg";
  constexpr std::array times{"tdD", "tdm", "tts", "ttm", "ttu", "ttn", "tDs", "tDm", "tDu", "tDn"};
  constexpr std::array timestamps{"tss:", "tsm:", "tsu:", "tsn:"};
  return (format.size() == 1 && numbers.find(format) != std::string_view::npos) ||
         std::ranges::count(times, format) + std::ranges::count(timestamps, format.substr(0, 4)) >
             0;
}

DataColumn::Arrow plain_column(const char* format, const void* values, const unsigned char* gaps,
                               std::size_t rows) {
  const auto own = std::make_shared<PlainArray>();
  own->format = format;
  own->schema.format = own->format.c_str();
  if (!is_plain(format))
    throw Error(Failure::usage, quote(format) + " is not Arrow's format of a number or a time",
                R"(pass one such as "g" for double, or "l" for int64_t)");
  own->validity.assign((rows + 7) / 8, 0xFF);
  own->buffers = {own->validity.data(), rows > 0 ? required(values, "values") : values};
  own->array.length = static_cast<std::int64_t>(rows);
  own->array.n_buffers = std::ssize(own->buffers);
  own->array.buffers = own->buffers.data();

  const ArrowValues read(own->schema, own->array);
  const bool may_be_nan = read.type().kind == ArrowKind::real;
  for (std::size_t row = 0; row < rows; ++row) {
    if ((gaps != nullptr && gaps[row] != 0) || (may_be_nan && std::isnan(read.number(row)))) {
      own->validity[row / 8] ^= static_cast<std::uint8_t>(1U << row % 8);
      ++own->array.null_count;
    }
  }
  return {{own, &own->schema}, {{own, &own->array}}};
}

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

// Moves one of Arrow's structs as its specification says, so that the caller's counts as released.
template <class Struct>
std::shared_ptr<Struct> taken_over(Struct* given) {
  auto own = make_exported<Struct>();
  if (given != nullptr) *own = std::exchange(*given, {});
  return own;
}

void require_live(const auto& exported, const char* name) {
  if (exported.release == nullptr)
    throw Error(Failure::usage, std::string("the Arrow ") + name + " is NULL or has been released",
                "export it anew for each table");
}

// The offset and the length of a record batch hold for each of its fields.
std::shared_ptr<const ArrowArray> field_of(const std::shared_ptr<const ArrowArray>& batch,
                                           std::size_t index) {
  if (batch->null_count != 0 && batch->buffers[0] != nullptr)
    throw Error(Failure::usage, "the Arrow struct may have rows that are null as a whole",
                "pass a record batch, with the nulls in its fields");
  const auto own = std::make_shared<std::pair<std::shared_ptr<const ArrowArray>, ArrowArray>>(
      batch, *batch->children[index]);
  ArrowArray& field = own->second;
  constexpr std::int64_t uncounted = -1;
  if (field.length != batch->length && field.null_count != 0) field.null_count = uncounted;
  field.offset += batch->offset;
  field.length = batch->length;
  return {own, &field};
}

void add_arrow(vnet_table& table, const char* name, const DataColumn::Arrow& arrow) {
  if (name != nullptr) return table.columns.push_back({name, arrow});
  if (arrow.schema->format != std::string_view("+s"))
    throw Error(Failure::usage, "the Arrow array has no name, and is no record batch",
                "pass the column's name");
  for (std::int64_t i = 0; i < arrow.schema->n_children; ++i) {
    DataColumn::Arrow field{{arrow.schema, arrow.schema->children[i]}, {}};
    for (const auto& batch : arrow.chunks) field.chunks.push_back(field_of(batch, i));
    table.columns.push_back({or_empty(field.schema->name), field});
  }
}

DataColumn::Arrow read_stream(ArrowArrayStream& stream, const char* name) {
  const auto check = [&](int status) {
    if (status == 0) return;
    throw Error(Failure::usage,
                (name != nullptr ? "column " + quote(name) : "the Arrow stream") +
                    " cannot be read: " + or_empty(stream.get_last_error(&stream)),
                "convert it to numbers, strings or timestamps");
  };
  const auto schema = make_exported<ArrowSchema>();
  check(stream.get_schema(&stream, schema.get()));
  DataColumn::Arrow arrow{schema, {}};
  for (;;) {
    const auto chunk = make_exported<ArrowArray>();
    check(stream.get_next(&stream, chunk.get()));
    if (chunk->release == nullptr) return arrow;
    arrow.chunks.push_back(chunk);
  }
}

DataColumn::Settled settled_by(vnet_reading reading) {
  if (reading == VNET_AS_CELLS) return DataColumn::Settled::no;
  if (reading == VNET_AS_STRINGS) return DataColumn::Settled::as_strings;
  if (reading == VNET_AS_CATEGORIES) return DataColumn::Settled::as_categories;
  throw Error(Failure::usage, std::to_string(reading) + " is not a vnet_reading",
              "pass VNET_AS_CELLS, VNET_AS_STRINGS or VNET_AS_CATEGORIES");
}

}  // namespace

extern "C" {

vnet_status vnet_table_create(vnet_table** table) {
  return create(table, "table", [] { return std::make_unique<vnet_table>(); });
}

void vnet_table_free(vnet_table* table) { delete table; }

vnet_status vnet_table_add_values(vnet_table* table, const char* name, const char* format,
                                  const void* values, const unsigned char* gaps, size_t rows) {
  return guarded([&] {
    add_arrow(*required(table, "table"), required(name, "name"),
              plain_column(required(format, "format"), values, gaps, rows));
  });
}

vnet_status vnet_table_add_texts(vnet_table* table, const char* name, const char* const* texts,
                                 size_t rows, vnet_reading reading) {
  return guarded([&] {
    DataColumn column{required(name, "name"), {}, settled_by(reading)};
    auto& cells = column.values.emplace<DataColumn::Texts>();
    cells.reserve(rows);
    for (const char* const text : span_of(texts, rows, "texts")) cells.emplace_back(or_empty(text));
    required(table, "table")->columns.push_back(std::move(column));
  });
}

vnet_status vnet_table_add_mixed(vnet_table* table, const char* name, const char* const* texts,
                                 const double* numbers, size_t rows) {
  return guarded([&] {
    DataColumn column{required(name, "name"), {}};
    const std::span given = span_of(numbers, rows, "numbers");
    auto& cells = column.values.emplace<DataColumn::Mixed>(given.begin(), given.end());
    for (std::size_t row = 0; const char* const text : span_of(texts, rows, "texts")) {
      if (std::isnan(given[row])) cells[row] = std::string(or_empty(text));
      ++row;
    }
    required(table, "table")->columns.push_back(std::move(column));
  });
}

vnet_status vnet_table_add_arrow(vnet_table* table, const char* name, ArrowSchema* schema,
                                 ArrowArray* array) {
  return guarded([&] {
    const DataColumn::Arrow arrow{taken_over(schema), {taken_over(array)}};
    require_live(*arrow.schema, "schema");
    require_live(*arrow.chunks.front(), "array");
    add_arrow(*required(table, "table"), name, arrow);
  });
}

vnet_status vnet_table_add_arrow_stream(vnet_table* table, const char* name,
                                        ArrowArrayStream* stream) {
  return guarded([&] {
    const auto own = taken_over(stream);
    require_live(*own, "stream");
    add_arrow(*required(table, "table"), name, read_stream(*own, name));
  });
}

}  // extern "C"
}  // namespace vnet::c
