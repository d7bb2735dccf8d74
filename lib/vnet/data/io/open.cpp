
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

}  // namespace

std::unique_ptr<TableReader> open_table(const Source& source, const Dialect& dialect,
                                        const Expected& expected, Notes& notes) {
  if (source.columns != nullptr) return open_columns(*source.columns);
  const auto open_file = [dialect, labels = source.labels, &notes](const Path& file,
                                                                   const Expected& wanted) {
    ByteSource bytes(file);
    if (!labels.empty() || (looks_like_idx(bytes) && dialect.encoding.empty() && !dialect.format))
      return open_idx(std::move(bytes), labels, notes);
    if (bytes.start().starts_with("PAR1\x15") ||
        (extension_of(file) == ".parquet" && !dialect.format))
      return open_parquet(bytes, file, notes);
    if (wanted.is_streamed && dialect.skip_footer.value_or(0) == 0) bytes.follow_pauses();
    if (is_jsonl(bytes, file, dialect))
      return open_jsonl(std::move(bytes), file, dialect, wanted, notes);
    return open_csv(std::move(bytes), dialect, wanted, notes);
  };
  std::vector<Path> files = files_of(source);
  if (files.size() == 1) return open_file(files.front(), expected);
  return open_all(std::move(files), expected, open_file);
}

}  // namespace vnet
