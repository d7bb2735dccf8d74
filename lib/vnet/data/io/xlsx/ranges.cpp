#include "vnet/data/io/xlsx/ranges.hpp"

#include <algorithm>

#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"

namespace vnet::xlsx {
namespace {

Range range_in(XmlHandler::Attributes attributes) {
  const std::string_view text = attribute(attributes, "ref");
  const std::size_t colon = text.find(':');
  return {Address(text.substr(0, colon)), Address(text.substr(colon + 1))};
}

bool mentions(ByteSource bytes, std::string_view word) {
  // Each piece follows the end of the last, in case the word lies across them.
  std::string text(word.size() + (std::size_t{64} << 10), ' ');
  while (const std::size_t count = bytes.read(std::span(text).subspan(word.size()))) {
    if (std::string_view(text).substr(0, word.size() + count).find(word) != std::string_view::npos)
      return true;
    text.replace(0, word.size(), text.substr(count, word.size()));
  }
  return false;
}

}  // namespace

Address::Address(std::string_view text) {
  constexpr std::size_t most_letters = 4;
  std::size_t letters = 0;
  for (; letters < std::min(text.size(), most_letters) && is_letter(text[letters]); ++letters)
    column = 26 * column + ((text[letters] | 0x20) - 'a' + 1);
  row = index_in(text.substr(letters)).value_or(0);
}

// They are listed after all cells. Few sheets have any, and a search is far quicker than a parse.
std::vector<Range> merged_rows(const Archive& archive, const Workbook::Sheet& sheet) {
  std::vector<Range> ranges;
  if (!mentions(archive.open(sheet.file), "mergeCell")) return ranges;
  for_each_element(archive, sheet.file,
                   [&](std::string_view element, XmlHandler::Attributes attributes) {
                     if (element != "mergeCell") return;
                     const Range range = range_in(attributes);
                     if (range.last.row > range.first.row) ranges.push_back(range);
                     if (ranges.size() % 4'096 == 1)
                       require_memory(2.0 * sizeof(Range) * static_cast<double>(ranges.size()),
                                      "the merged cells of " + archive.name());
                   });
  std::ranges::sort(ranges, {}, [](const Range& range) { return range.first.row; });
  return ranges;
}

std::vector<Range> totals_rows(const Archive& archive, const Workbook::Sheet& sheet) {
  std::vector<Range> ranges;
  for (const Relationship& relationship : relationships_of(archive, sheet.file)) {
    if (relationship.type != "table" || !archive.has(relationship.part)) continue;
    for_each_element(archive, relationship.part,
                     [&](std::string_view element, XmlHandler::Attributes attributes) {
                       if (element != "table" ||
                           index_in(attribute(attributes, "totalsRowCount")).value_or(0) == 0)
                         return;
                       Range& range = ranges.emplace_back(range_in(attributes));
                       range.first.row = range.last.row;
                     });
  }
  return ranges;
}

}  // namespace vnet::xlsx
