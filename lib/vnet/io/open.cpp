
#include "vnet/io/column_reader.hpp"
#include "vnet/io/csv/reader.hpp"
#include "vnet/io/file_list.hpp"
#include "vnet/io/idx/file.hpp"
#include "vnet/io/idx/reader.hpp"

namespace vnet {

std::unique_ptr<TableReader> open_table(const Source& source, const Dialect& dialect,
                                        const Expected& expected, Notes& notes) {
  if (source.columns != nullptr) return open_columns(*source.columns);
  const auto open_file = [dialect, labels = source.labels, &notes](const Path& file,
                                                                   const Expected& wanted) {
    ByteSource bytes(file);
    if (!labels.empty() || (looks_like_idx(bytes) && dialect.encoding.empty()))
      return open_idx(std::move(bytes), labels, notes);
    return open_csv(std::move(bytes), dialect, wanted, notes);
  };
  std::vector<Path> files = files_of(source);
  if (files.size() == 1) return open_file(files.front(), expected);
  return open_all(std::move(files), expected, open_file);
}

}  // namespace vnet
