#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/io/csv/file.hpp"
#include "vnet/spec/data_spec.hpp"
#include "vnet/table/table.hpp"

namespace vnet {

/// The columns that a file offers.
struct Heading {
  std::string source;
  std::vector<std::string> names;
  bool is_named = false;  ///< Else the names are "1", "2", ...
  std::vector<std::string> repeated{};
  bool is_idx = false;
  bool holds_bytes = false;    ///< IDX images of unsigned bytes.
  std::size_t idx_labels = 0;  ///< How many of the last columns come from an IDX label file.
};

/// Whether a source is read into memory, or only a sample of it whose size fits the memory limit.
enum class Extent : std::uint8_t { whole, sample };

class TableReader;

/// The columns to read; all others are skipped unread.
struct Selection {
  std::vector<Column> columns;        ///< Without cells.
  bool pixels = false;                ///< All IDX image columns, as `Table::pixels`.
  std::vector<std::size_t> copied{};  ///< Positions whose text is wanted as it stands.
  csv::EmptyRows empty_rows = csv::EmptyRows::skip;
  Extent extent = Extent::whole;  ///< For `read_all`.
};

/// One block of rows on its way from the file to untyped columns.
struct Block {
  csv::Block block;
  Table table;
  std::vector<std::string> copied;            ///< Row by row.
  std::shared_ptr<const TableReader> origin;  ///< Of one of several files, with its index.
  std::size_t file = 0;
};

[[nodiscard]] Error no_rows(const std::string& source);

/// Reads a CSV or IDX source, whole or a piece at a time.
class TableReader {
 public:
  [[nodiscard]] static std::unique_ptr<TableReader> open(const Source& source,
                                                         const Dialect& dialect,
                                                         const csv::Expected& expected,
                                                         Notes& notes);
  TableReader() = default;
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  virtual ~TableReader() = default;

  [[nodiscard]] virtual const Heading& heading() const = 0;

  /// The part of reading that must happen in order. Returns false at the end.
  virtual bool take(const Selection& selection, Block& piece) = 0;
  /// The part that several threads may do at once.
  virtual void parse(const Selection& selection, Block& piece) const = 0;

  [[nodiscard]] Table read_all(const Selection& selection, std::size_t threads);

 protected:
  [[nodiscard]] static std::unique_ptr<TableReader> open_file(const Path& file,
                                                              const Dialect& dialect,
                                                              const csv::Expected& expected,
                                                              Notes& notes,
                                                              const Path& labels = {});
  /// The share of the file that has been taken, if its size is known.
  [[nodiscard]] virtual std::optional<double> progress() const = 0;
  /// Asks for all rows in one piece, where the format can give that.
  virtual void take_at_once(const Selection& /*selection*/) {}
  /// Empties the piece and gives it the selection's columns.
  void reset(const Selection& selection, Block& piece) const;
};

}  // namespace vnet
