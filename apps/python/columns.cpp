#include "columns.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <array>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/arrow/exported.hpp"

namespace vnet::python {
namespace {

namespace py = pybind11;

// An Arrow array over the memory of NumPy arrays.
struct BufferView {
  std::string format;
  std::array<const void*, 2> buffers{};
  ArrowSchema schema{};
  ArrowArray array{};
};

DataColumn::Arrow from_buffers(const py::object& values) {
  const auto [format, rows, data, validity, nulls] =
      values.cast<std::tuple<std::string, std::int64_t, py::array, py::array, std::int64_t>>();
  const auto view = std::make_shared<BufferView>();
  view->format = format;
  view->buffers = {validity.data(), data.data()};
  view->schema.format = view->format.c_str();
  view->array.length = rows;
  view->array.null_count = nulls;
  view->array.n_buffers = std::ssize(view->buffers);
  view->array.buffers = view->buffers.data();
  return {{view, &view->schema}, {{view, &view->array}}};
}

DataColumn::Arrow from_stream(const std::string& name, const py::capsule& capsule) {
  auto* const stream = capsule.get_pointer<ArrowArrayStream>();
  const auto require = [&](int status) {
    if (status == 0) return;
    const char* const reason = stream->get_last_error(stream);
    throw Error(Failure::usage,
                "column " + quote(name) + " cannot be read: " + (reason != nullptr ? reason : ""),
                "convert it to numbers, strings or timestamps");
  };
  const auto schema = make_exported<ArrowSchema>();
  require(stream->get_schema(stream, schema.get()));
  DataColumn::Arrow arrow{schema, {}};
  for (;;) {
    const auto chunk = make_exported<ArrowArray>();
    require(stream->get_next(stream, chunk.get()));
    if (chunk->release == nullptr) return arrow;
    arrow.chunks.push_back(chunk);
  }
}

}  // namespace

DataColumns columns_from(const py::list& given) {
  DataColumns columns;
  for (const py::handle item : given) {
    const auto [name, form, values] = item.cast<std::tuple<std::string, std::string, py::object>>();
    DataColumn& column = columns.emplace_back(name);
    if (form == "buffers") {
      column.values = from_buffers(values);
    } else if (form == "stream") {
      column.values = from_stream(name, values);
    } else if (form == "mixed") {
      column.values = values.cast<DataColumn::Mixed>();
    } else {
      column.values = values.cast<DataColumn::Texts>();
    }
    if (form == "strings") column.settled = DataColumn::Settled::as_strings;
    if (form == "categories") column.settled = DataColumn::Settled::as_categories;
  }
  return columns;
}

}  // namespace vnet::python
