#pragma once

#include <string>
#include <string_view>

namespace vnet {

/// Safe as text or as a quoted attribute, in HTML and in XML.
[[nodiscard]] std::string escape_markup(std::string_view text);

/// A measured value for people: four significant digits or so, or `undefined`.
[[nodiscard]] std::string figure(double value);

}  // namespace vnet
