#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/data/features/input_layout.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/categories.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {

/// Values at scoring time that training never saw the like of, added up over a file's blocks.
struct UnusualValues {
  struct Tally {
    std::size_t rows = 0;
    std::vector<std::string> examples;
  };
  std::map<std::size_t, Tally> by_feature;  ///< Unseen categories, or numbers far out of range.
  std::map<std::string, std::size_t> bad_cells;
  std::size_t rows = 0;
  std::vector<std::size_t> gaps;  ///< The count of missing values in each feature.
  Notes readings;                 ///< Where the file is written another way than training's.

  void add(const UnusualValues& more);
  void report(const std::string& source, const Preprocessing& preprocessing, Notes& notes) const;
};

/// Finds the code that a text stands for, in any of its spellings. The empty text is the missing
/// value.
[[nodiscard]] CategoryIndex index_of_codes(const Feature& feature, bool case_sensitive);

/// Writes some blocks into a whole row's `inputs`, where theirs must be zero beforehand. The row is
/// given as for `Encoder::encode_row`.
void encode_blocks(std::span<const PlacedBlock> blocks, std::span<const Feature> features,
                   std::span<const double> values, std::span<const std::string> texts,
                   float* inputs);

/// The derivative by a feature's number, from its blocks and the gradient by a whole row's inputs.
[[nodiscard]] double derivative_by(std::span<const PlacedBlock> blocks, double value,
                                   const float* gradient);

/// The number or the level that a feature's blocks stand for in a whole row's inputs, as far as
/// floats still tell. It is NaN for a gap and for free text, and -1 for an unknown category.
[[nodiscard]] double decode(std::span<const PlacedBlock> blocks, const float* inputs);

/// Turns typed columns into inputs. Several threads may share one, and it is cheap to copy.
class Encoder {
 public:
  explicit Encoder(const Preprocessing& preprocessing);

  [[nodiscard]] const Preprocessing& preprocessing() const { return *preprocessing_; }

  /// The table's feature columns must be those of the preprocessing, in its order.
  [[nodiscard]] Array encode(const Table& table, std::size_t threads) const;
  /// Encodes one row from a number or a code for each feature. A number may have a mark packed in.
  /// `texts` has a text for each feature too, or is empty; then nothing is allocated.
  void encode_row(std::span<const double> values, std::span<const std::string> texts,
                  std::span<float> inputs) const;
  /// Returns -1 for a category that training never saw. The empty text is the missing value.
  [[nodiscard]] int code_of(std::size_t feature, std::string_view text) const {
    return (*codes_)[feature].of(text);
  }
  [[nodiscard]] UnusualValues find_unusual(const Table& table) const;

  [[nodiscard]] std::vector<std::int32_t> codes_of(std::size_t feature, const Column& column,
                                                   const RowList& rows) const;
  /// A number or a code for each row, and 0 for free text.
  [[nodiscard]] std::vector<double> values_of(std::size_t feature, const Column& column,
                                              const RowList& rows) const;

  /// The rows of a feature's column with a category, or beyond the range, that training never saw.
  [[nodiscard]] std::size_t count_unseen(std::size_t feature, const Column& column) const;

 private:
  /// Gives the code of each text of a category column.
  [[nodiscard]] std::vector<int> codes_by_text(std::size_t feature, const Column& column) const;

  const Preprocessing* preprocessing_;
  std::shared_ptr<const InputLayout> layout_;
  std::shared_ptr<const std::vector<CategoryIndex>> codes_;
};

/// Whether every input is just its column divided by one number that suits bytes.
[[nodiscard]] bool takes_pixels(const Preprocessing& preprocessing);

}  // namespace vnet
