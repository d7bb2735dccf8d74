#pragma once

#include <cstddef>
#include <cstdint>

namespace vnet {

/// What an embedding does with one of its inputs.
struct Route {
  enum class Kind : std::uint8_t {
    copy,      ///< Passes it on.
    number,    ///< It is a position from 0 to `entries`: a bin, plus a share of that bin.
    category,  ///< It is the index of an entry, or -1 for a vector of zeros.
    left_out,  ///< It has no output.
  };

  Kind kind = Kind::copy;
  std::size_t entries = 0;
  std::size_t anchor = 0;      ///< The position at which a number's embedding is zero.
  bool is_unsquashed = false;  ///< It repeats the input before it, without the soft bound.

  // Set by the layer.
  std::size_t first_entry = 0;  ///< Among the rows of its table.
  std::size_t output = 0;       ///< The first that it writes.
};

}  // namespace vnet
