#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/table/type_inference.hpp"

namespace vnet {

/// A column without cells, to be read as the feature's was in training.
[[nodiscard]] Column column_for(const Feature& feature, std::size_t position);

/// Reads a file through a preprocessing that is already fitted, so no kind is guessed again.
class ScoringReader {
 public:
  struct Wanted {
    bool targets = false;
    bool weights = false;  ///< Without it, targets come with weights only if the file has them.
    bool split_column = false;
    std::vector<std::string> segments{};
    std::vector<std::string> copied{};  ///< Columns whose text is wanted as it stands.
    BadCells bad_cells = BadCells::error;
    Extent extent = Extent::whole;
    std::optional<Conventions> conventions{};  ///< If an earlier reading has found them.
    bool is_streamed = false;                  ///< Each row as soon as it has come.
  };

  /// The encoder's preprocessing and `data` must outlive the reader.
  ScoringReader(const Source& source, const Encoder& encoder, const DataSpec& data,
                const Wanted& wanted, Notes& notes);

  [[nodiscard]] const Heading& heading() const { return reader_->heading(); }
  [[nodiscard]] std::vector<std::string> copied_names() const;

  /// All rows, typed.
  [[nodiscard]] Table read_all(std::size_t threads, Notes& notes);

  /// A block at a time: `take` in order, then `finish` on any thread, but the first block alone.
  bool take(Block& block) { return reader_->take(selection_, block); }
  [[nodiscard]] UnusualValues finish(Block& block);

  [[nodiscard]] Conventions conventions() const { return conventions_.value_or(Conventions{}); }
  [[nodiscard]] const Encoder& encoder() const { return encoder_; }

 private:
  const DataSpec* data_;
  BadCells bad_cells_;
  std::unique_ptr<TableReader> reader_;
  Selection selection_;
  Encoder encoder_;
  std::optional<Conventions> conventions_;
};

}  // namespace vnet
