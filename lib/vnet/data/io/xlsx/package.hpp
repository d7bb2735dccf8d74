#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/data/io/archive/archive.hpp"

// A workbook is a package of XML parts that refer to each other, as ECMA-376 Part 2 describes.
namespace vnet::xlsx {

struct Relationship {
  std::string id;
  std::string type;  ///< This is the last word of its address, such as `worksheet`.
  std::string part;  ///< This names a file of the archive.
};

/// Lists what a part refers to. The empty name stands for the package itself.
[[nodiscard]] std::vector<Relationship> relationships_of(const Archive& archive,
                                                         const std::string& part);

using ElementVisitor = std::function<void(std::string_view element, XmlHandler::Attributes)>;
void for_each_element(const Archive& archive, const std::string& part, const ElementVisitor& visit);

/// The result is empty if there is no such attribute.
[[nodiscard]] std::string_view attribute(XmlHandler::Attributes attributes, std::string_view name);
/// Gives nothing unless the text is a whole number that is not negative.
[[nodiscard]] std::optional<std::size_t> index_in(std::string_view text);

}  // namespace vnet::xlsx
