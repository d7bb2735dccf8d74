#include "vnet/use/predict/row_file.hpp"

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/names.hpp"
#include "vnet/data/io/jsonl/line.hpp"
#include "vnet/data/io/parquet/library.hpp"

namespace vnet {
namespace {

// A value that is null in every row is a number.
std::vector<ParquetField> fields_of(std::string_view lines, bool predicts_classes) {
  using Type = ParquetField::Type;
  const Heading heading{"the output"};
  std::vector<ParquetField> fields;
  for (std::size_t number = 1; !lines.empty(); ++number) {
    const JsonLine line{lines.substr(0, lines.find('\n')), heading, number};
    lines.remove_prefix(line.text.size() + 1);
    std::size_t index = 0;
    line.visit([&](std::string_view key, const JsonValue& value) {
      if (index == fields.size()) {
        const bool is_label = predicts_classes && key.starts_with("prediction");
        fields.push_back({std::string(key), is_label ? Type::integer : Type::real});
      }
      Type& type = fields[index++].type;
      if (value.type == JsonValue::Type::string) type = Type::string;
      if (value.type == JsonValue::Type::boolean) type = Type::boolean;
      if (value.type == JsonValue::Type::real) type = Type::real;
    });
  }
  return fields;
}

Error parquet_failure(const std::string& problem) {
  return {Failure::resources, "Parquet cannot be written: " + problem,
          "use the Python package with pyarrow, or build the module with ./dev parquet; or end the "
          "name with .csv"};
}

}  // namespace

std::optional<RowStyle::Format> format_named_by(const Path& file) {
  const std::string extension = format_extension(file);
  if (extension == ".json" || extension == ".ndjson" || extension == ".parquet")
    return RowStyle::Format::jsonl;
  return row_format_names.find(extension.empty() ? "" : extension.substr(1));
}

RowFile::RowFile(const Path& file, const Targets& targets)
    : file_(file), predicts_classes_(targets.task() == Task::classification) {
  if (names_gzip(file)) gzip_.emplace();
  if (format_extension(file) != ".parquet") return;
  if (gzip_)
    throw Error(Failure::usage, "a Parquet file is compressed already, and is not written as gzip",
                "end the name with .parquet");
  try {
    write_parquet_ = parquet_library().write;
  } catch (const Error& error) {
    throw parquet_failure(error.what());
  }
}

void RowFile::write(std::string_view text) {
  if (write_parquet_ == nullptr) return gzip_ ? file_.write(gzip_->add(text)) : file_.write(text);
  require_memory(3 * static_cast<double>(held_.size() + text.size()),
                 "holding the rows of a Parquet file");
  held_ += text;
}

void RowFile::commit() {
  if (gzip_) file_.write(gzip_->finish());
  if (write_parquet_ != nullptr) {
    const std::vector<ParquetField> fields = fields_of(held_, predicts_classes_);
    std::string bytes;
    try {
      write_parquet_(fields, held_, bytes);
    } catch (const std::runtime_error& error) {
      throw parquet_failure(error.what());
    }
    file_.write(bytes);
  }
  file_.commit();
}

}  // namespace vnet
