#pragma once

#include <span>
#include <vector>

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/io/table_reader.hpp"

namespace vnet {

/// A row as explanations handle it.
struct Subject {
  std::vector<float> inputs;
  std::vector<double> values;  ///< A number or a code for each feature.
};

[[nodiscard]] std::vector<Subject> subjects_of(const Table& table, const Encoder& encoder);

[[nodiscard]] Dataset inputs_of(std::span<const Subject> subjects);

/// Takes a row that is already encoded, with the values that its inputs still tell.
[[nodiscard]] Subject subject_at(const Dataset& data, std::size_t row,
                                 std::span<const Feature> features);

/// The rows of the model's profile. Refuses a model that has none.
[[nodiscard]] std::vector<Subject> background_of(const Encoder& encoder);

/// A sample of a source's rows, in place of those.
[[nodiscard]] std::vector<Subject> read_background(const Source& source, const Encoder& encoder,
                                                   const DataSpec& data, Notes& notes);

}  // namespace vnet
