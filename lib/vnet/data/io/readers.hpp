#pragma once

#include <memory>

#include "vnet/core/columns.hpp"
#include "vnet/data/io/archive/archive.hpp"
#include "vnet/data/io/byte_source.hpp"
#include "vnet/data/io/parquet/partitions.hpp"
#include "vnet/data/io/table_reader.hpp"

// The reader of each format. `open_table` chooses among them.
namespace vnet {

/// `columns` must outlive the reader.
[[nodiscard]] std::unique_ptr<TableReader> open_columns(const DataColumns& columns);

[[nodiscard]] std::unique_ptr<TableReader> open_csv(ByteSource bytes, const Dialect& dialect,
                                                    const Expected& expected, Notes& notes);

/// Unless rows are streamed through a model, it reads the bytes once to find all keys, and then
/// again. `row_noun` is what messages call a line.
[[nodiscard]] std::unique_ptr<TableReader> open_jsonl(ByteSource bytes, std::string_view row_noun,
                                                      const Dialect& dialect,
                                                      const Expected& expected, Notes& notes);

/// The table of the sheet that the dialect names, or else of the one that has the expected columns.
[[nodiscard]] std::unique_ptr<TableReader> open_workbook(const Archive& archive,
                                                         const Dialect& dialect,
                                                         const Expected& expected, Notes& notes);

/// The `partitions` are further columns, unless the file has them itself.
[[nodiscard]] std::unique_ptr<TableReader> open_parquet(const ByteSource& bytes, const Path& file,
                                                        std::vector<PartitionValue> partitions,
                                                        Notes& notes);

/// An array, whose columns are numbered, and perhaps another with its targets.
[[nodiscard]] std::unique_ptr<TableReader> open_npy(ByteSource bytes, const Path& labels);

/// The arrays side by side. One of a single column gives that its name; `X` of more gives `X_1` and
/// so on.
[[nodiscard]] std::unique_ptr<TableReader> open_npz(const Archive& archive,
                                                    const Expected& expected);

/// IDX images as the columns "1", "2", ..., followed by the labels if `labels` is not empty.
[[nodiscard]] std::unique_ptr<TableReader> open_idx(ByteSource images, const Path& labels,
                                                    Notes& notes);

}  // namespace vnet
