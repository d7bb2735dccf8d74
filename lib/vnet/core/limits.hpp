#pragma once

#include <cstddef>

/// Sizes past which input is refused. docs/data.md lists them for users.
namespace vnet::limits {

inline constexpr std::size_t config_bytes = std::size_t{1} << 20;
inline constexpr std::size_t config_errors = 40;  ///< So many are listed at once.
inline constexpr std::size_t json_depth = 32;
inline constexpr std::size_t json_keys_per_object = 10'000;
inline constexpr std::size_t layers = 1'000;
inline constexpr std::size_t members = 100;
inline constexpr std::size_t layer_width = 10'000'000;
inline constexpr std::size_t columns = 100'000;
inline constexpr std::size_t classes = 10'000;
inline constexpr std::size_t cell_bytes = std::size_t{1} << 20;
inline constexpr std::size_t row_bytes = std::size_t{16} << 20;
/// Of all that a zip archive, a workbook or an .npz file holds.
inline constexpr std::size_t unpacked_bytes = std::size_t{4} << 30;
/// A cell that refers to a text or a long number has 30 bits for its index.
inline constexpr std::size_t rows = 1'000'000'000;
/// Names, sizes and brackets: enough for a hundred members of a thousand layers.
inline constexpr std::size_t model_header_values = 6'000'000;
/// Set by the safetensors format.
inline constexpr std::size_t model_header_bytes = 100'000'000;

}  // namespace vnet::limits
