#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/dataset/dataset.hpp"
#include "vnet/features/encoder.hpp"
#include "vnet/io/table_reader.hpp"
#include "vnet/table/type_inference.hpp"

namespace vnet {

/// Reads a file through a preprocessing that is already fitted, so no kind is guessed again.
class ScoringReader {
 public:
  struct Wanted {
    bool targets = false;
    bool training_columns = false;      ///< Those of `data.weight` and `data.split`.
    std::vector<std::string> copied{};  ///< Columns whose text is wanted as it stands.
    BadCells bad_cells = BadCells::error;
    Extent extent = Extent::whole;
    std::optional<Conventions> conventions{};  ///< If an earlier reading has found them.
  };

  /// `preprocessing` and `data` must outlive the reader.
  ScoringReader(const Source& source, const Preprocessing& preprocessing, const DataSpec& data,
                const Wanted& wanted, Notes& notes);

  [[nodiscard]] const Heading& heading() const { return reader_->heading(); }
  [[nodiscard]] const std::vector<std::size_t>& copied_positions() const {
    return selection_.copied;
  }

  /// All rows, typed.
  [[nodiscard]] Table read_all(std::size_t threads, Notes& notes);

  /// A piece at a time: `take` in order, then `finish` on any thread, but the first piece alone.
  bool take(Block& piece) { return reader_->take(selection_, piece); }
  [[nodiscard]] UnusualValues finish(Block& piece);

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

/// The inputs of a typed table, without targets.
[[nodiscard]] Dataset encode_inputs(const Table& table, const Preprocessing& preprocessing,
                                    const Encoder& encoder, std::size_t threads);

/// With the targets, which may be missing.
[[nodiscard]] Dataset encode_rows(const Table& table, const Preprocessing& preprocessing,
                                  const Encoder& encoder, std::size_t threads);

/// The rows of a typed table that have a target.
[[nodiscard]] Rows encode_samples(const Table& table, const Preprocessing& preprocessing,
                                  const Encoder& encoder, std::size_t threads, Notes& notes);

}  // namespace vnet
