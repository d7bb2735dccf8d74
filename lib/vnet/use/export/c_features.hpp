#pragma once

#include <cstddef>

#include "vnet/model/model_data.hpp"
#include "vnet/use/export/c_source.hpp"

namespace vnet {

/// The flash that the spellings of categories take.
struct CSpellingBytes {
  std::size_t arrays = 0;  ///< The source's `array_bytes` include these.
  std::size_t texts = 0;
};

/// Adds the counts and names of the raw inputs, and the functions `@encode` and `@unusual`.
[[nodiscard]] CSpellingBytes add_c_features(CSource& source, const ModelData& model);

}  // namespace vnet
