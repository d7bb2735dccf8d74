#include "vnet/data/io/xlsx/package.hpp"

#include <charconv>

namespace vnet::xlsx {

std::vector<Relationship> relationships_of(const Archive& archive, const std::string& part) {
  const Path folder = Path(part).parent_path();
  const std::string list =
      portable_text(folder / "_rels" / with_suffix(Path(part).filename(), ".rels"));
  std::vector<Relationship> all;
  if (!archive.has(list)) return all;
  for_each_element(archive, list, [&](std::string_view element, XmlHandler::Attributes attributes) {
    const Path target = "/" / folder / attribute(attributes, "Target");
    if (element == "Relationship")
      all.push_back({std::string(attribute(attributes, "Id")),
                     Path(attribute(attributes, "Type")).filename().string(),
                     portable_text(target.lexically_normal().relative_path())});
  });
  return all;
}

void for_each_element(const Archive& archive, const std::string& part,
                      const ElementVisitor& visit) {
  struct Handler final : XmlHandler {
    const ElementVisitor& visit;

    explicit Handler(const ElementVisitor& given) : visit(given) {}
    void start(std::string_view element, Attributes attributes) override {
      visit(element, attributes);
    }
  } handler(visit);
  archive.read_xml(part, handler);
}

std::string_view attribute(XmlHandler::Attributes attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (XmlHandler::without_prefix(*attributes) == name) return attributes[1];
  }
  return {};
}

std::optional<std::size_t> index_in(std::string_view text) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  return error == std::errc() && end == text.end() ? std::optional(index) : std::nullopt;
}

}  // namespace vnet::xlsx
