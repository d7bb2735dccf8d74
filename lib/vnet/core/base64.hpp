#pragma once

#include <string>
#include <string_view>

namespace vnet {

/// Without padding.
[[nodiscard]] std::string to_base64(std::string_view bytes);
/// Any other character counts as zero.
[[nodiscard]] std::string from_base64(std::string_view text);

}  // namespace vnet
