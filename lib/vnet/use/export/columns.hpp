#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/model/model_data.hpp"

// How an exported model reads raw values, without vnet's text handling.
namespace vnet {

/// The texts that stand for each code of feature `index`: the spellings that training saw, those
/// in lower, upper and title case, other ways to write a code, and the markers of a missing value.
/// Each means what it would in a CSV file.
[[nodiscard]] std::map<std::string, int> spellings_of(const ModelData& model, std::size_t index);

/// The texts that stand for each tag.
[[nodiscard]] std::map<std::string, int> spellings_of(const List& list, bool case_sensitive);

/// A number with marks takes them as one more input, of text, after all others.
[[nodiscard]] std::string mark_input_name(const Feature& feature);
/// The texts that stand for each flag.
[[nodiscard]] std::map<std::string, int> spellings_of(const block::Marks& marks);

/// Numbers such as -999 that mark a missing value.
[[nodiscard]] std::vector<double> missing_numbers(const ModelData& model, const Feature& feature);

/// The refusal to export a model of free text, which names all such columns.
[[nodiscard]] Error text_is_not_exported(const ModelData& model);

/// For a model of images, the number of values in one.
[[nodiscard]] std::optional<std::size_t> image_width(const ModelData& model);

}  // namespace vnet
