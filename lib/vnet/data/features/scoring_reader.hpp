#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/evidence.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/table/type_inference.hpp"

namespace vnet {

/// A column without cells, to be read as the feature's was in training.
[[nodiscard]] Column column_for(const Feature& feature, std::size_t position);

/// Reads a file through a preprocessing that is already fitted, so no kind is guessed again. The
/// rows of a pipe are each read as training's were, and a file may be written another way
/// throughout.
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
    bool is_streamed = false;  ///< Each row as soon as it has come.
    bool any_targets = false;  ///< Reads the targets too if the file has them all.
    bool is_served = false;    ///< Each line is a request that gets its own answer or error.
  };

  /// The encoder's preprocessing and `data` must outlive the reader.
  ScoringReader(const Source& source, const Encoder& encoder, const DataSpec& data,
                const Wanted& wanted, Notes& notes);

  [[nodiscard]] const Heading& heading() const { return reader_->heading(); }
  [[nodiscard]] std::vector<std::string> copied_names() const;

  /// All rows, typed.
  [[nodiscard]] Table read_all(std::size_t threads, Notes& notes);

  /// A block at a time: `take` in order, then `finish` on any thread.
  bool take(Block& block) { return reader_->take(selection_, block); }
  [[nodiscard]] UnusualValues finish(Block& block);
  /// The share of the source that has been taken, if its size is known.
  [[nodiscard]] std::optional<double> progress() const { return reader_->progress(); }

  [[nodiscard]] const Encoder& encoder() const { return encoder_; }

 private:
  [[nodiscard]] std::vector<Evidence> evidence_in(Table& table) const;
  [[nodiscard]] std::vector<Evidence> survey_file() const;

  Source source_;
  bool is_pipe_;
  Expected expected_;
  const DataSpec* data_;
  BadCells bad_cells_;
  std::unique_ptr<TableReader> reader_;
  Selection selection_;
  Encoder encoder_;
  std::mutex surveying_;
  std::optional<std::vector<Evidence>> file_evidence_;
};

}  // namespace vnet
