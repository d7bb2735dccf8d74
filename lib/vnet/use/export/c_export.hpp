#pragma once

#include <string>
#include <string_view>

#include "vnet/model/c_precision.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// A whole model as C, and the bytes that it takes on a chip of 32 bits.
struct CHeader {
  std::string text;
  std::size_t parameter_bytes;  ///< The weights, and what encodes the columns.
  std::size_t name_bytes;       ///< The spellings of the categories.
  std::size_t stack_bytes;
};

[[nodiscard]] CHeader c_header_of(const ModelData& model, std::string_view name,
                                  CPrecision precision);

}  // namespace vnet
