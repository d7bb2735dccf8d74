#include "command.hpp"

#include <pybind11/stl.h>

#include <array>
#include <stdexcept>

#include "vnet/data/io/arrow/exported.hpp"
#include "vnet/data/io/parquet/library.hpp"

#include "../vnet/process.hpp"
#include "gil.hpp"

namespace vnet::python {
namespace {

namespace py = pybind11;

// A failure keeps its message, without Python's traceback.
template <class Work>
void in_pyarrow(const Work& work) {
  with_gil([&] {
    try {
      work();
    } catch (const py::error_already_set& error) {
      throw std::runtime_error(py::str(error.value()));
    }
  });
}

// Moves a struct of Arrow's C data interface out of its capsule.
template <class Struct>
auto taken_from(const py::capsule& capsule) {
  auto own = make_exported<Struct>();
  *own = std::exchange(*capsule.get_pointer<Struct>(), {});
  return own;
}

DataColumns parquet_columns(const py::list& given) {
  DataColumns columns;
  for (const py::handle item : given) {
    const auto [name, field, array] =
        item.cast<std::tuple<std::string, py::capsule, py::capsule>>();
    const auto schema = taken_from<ArrowSchema>(field);
    columns.push_back({name, DataColumn::Arrow{schema, {taken_from<ArrowArray>(array)}},
                       schema->dictionary != nullptr ? DataColumn::Settled::as_categories
                                                     : DataColumn::Settled::as_strings});
  }
  return columns;
}

class PyarrowFile final : public ParquetFile {
 public:
  PyarrowFile(py::handle module, const char* path) {
    in_pyarrow([&] {
      py::object file = module.attr("File")(py::bytes(path));
      rows_ = file.attr("rows").cast<std::size_t>();
      file_ = file.release();
    });
  }
  PyarrowFile(const PyarrowFile&) = delete;
  PyarrowFile& operator=(const PyarrowFile&) = delete;
  ~PyarrowFile() override {
    with_gil([&] { Py_DecRef(file_.ptr()); });
  }

  [[nodiscard]] DataColumns fields() const override {
    DataColumns all;
    in_pyarrow([&] { all = parquet_columns(file_.attr("fields")()); });
    return all;
  }

  [[nodiscard]] std::size_t rows() const override { return rows_; }

  void select(const std::vector<std::size_t>& fields) override {
    in_pyarrow([&] { file_.attr("select")(fields); });
  }

  Batch next() override {
    Batch batch;
    in_pyarrow([&] {
      const auto [count, columns] = file_.attr("next")().cast<std::pair<std::size_t, py::list>>();
      batch = {count, parquet_columns(columns)};
    });
    return batch;
  }

 private:
  py::handle file_;  // owned, but only released with the GIL
  std::size_t rows_ = 0;
};

ParquetLibrary pyarrow_library(py::handle module) {
  return {[=](const char* path, std::unique_ptr<ParquetFile>& file) {
            file = std::make_unique<PyarrowFile>(module, path);
          },
          [=](std::span<const ParquetField> fields, std::string_view lines, std::string& bytes) {
            constexpr std::array types{"float64", "int64", "bool", "string"};
            in_pyarrow([&] {
              py::list typed;
              for (const auto& [name, type] : fields)
                typed.append(py::make_tuple(name, types.at(static_cast<std::size_t>(type))));
              bytes = module.attr("write")(typed, py::bytes(lines)).cast<std::string>();
            });
          }};
}

}  // namespace

int run_command_line(std::vector<std::string> words, const py::object& parquet) {
  if (!parquet.is_none()) lend_parquet_library(pyarrow_library(parquet));
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return without_gil([&] { return app::run_process(pointers); });
}

}  // namespace vnet::python
