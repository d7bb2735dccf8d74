
#include "vnet/data/io/column_reader.hpp"
#include "vnet/data/io/csv/reader.hpp"
#include "vnet/data/io/file_list.hpp"
#include "vnet/data/io/idx/file.hpp"
#include "vnet/data/io/idx/reader.hpp"
#include "vnet/data/io/jsonl/reader.hpp"
#include "vnet/data/io/parquet/reader.hpp"

namespace vnet {

namespace {

// Before any ".gz".
std::string extension_of(const Path& file) {
  return ascii_lower((file.extension() == ".gz" ? file.stem() : file).extension().string());
}

bool is_jsonl(const ByteSource& bytes, const Path& file, const Dialect& dialect) {
  if (dialect.format) return dialect.format == TextFormat::jsonl;
  return extension_of(file) == ".jsonl" || extension_of(file) == ".ndjson" ||
         bytes.start().starts_with("{\"");
}

// Those that tell the files apart, and those that the user or the model asks for.
std::vector<PartitionValue> folder_columns(const Path& file,
                                           const std::vector<std::string>& varying,
                                           const Expected& expected) {
  std::vector<PartitionValue> values = partition_values(file);
  std::erase_if(values, [&](const PartitionValue& value) {
    return std::ranges::none_of(
        std::array{&varying, &expected.names, &expected.copied, &expected.requested},
        [&](const auto* names) {
          return std::ranges::count(*names, case_folded(value.name), case_folded) > 0;
        });
  });
  return values;
}

}  // namespace

std::unique_ptr<TableReader> open_table(const Source& source, const Dialect& dialect,
                                        const Expected& expected, Notes& notes) {
  if (source.columns != nullptr) return open_columns(*source.columns);
  std::vector<Path> files = files_of(source);
  const auto open_file = [dialect, labels = source.labels, partitions = varying_partitions(files),
                          &notes](const Path& file, const Expected& wanted) {
    ByteSource bytes(file);
    if (!labels.empty() || (looks_like_idx(bytes) && dialect.encoding.empty() && !dialect.format))
      return open_idx(std::move(bytes), labels, notes);
    if (bytes.start().starts_with("PAR1\x15") ||
        (extension_of(file) == ".parquet" && !dialect.format))
      return open_parquet(bytes, file, folder_columns(file, partitions, wanted), notes);
    if (wanted.is_streamed && dialect.skip_footer.value_or(0) == 0) bytes.follow_pauses();
    if (is_jsonl(bytes, file, dialect))
      return open_jsonl(std::move(bytes), file, dialect, wanted, notes);
    return open_csv(std::move(bytes), dialect, wanted, notes);
  };
  if (files.size() == 1) return open_file(files.front(), expected);
  return open_all(std::move(files), expected, open_file);
}

}  // namespace vnet
