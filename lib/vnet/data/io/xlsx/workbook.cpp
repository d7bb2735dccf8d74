#include "vnet/data/io/xlsx/workbook.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"

namespace vnet::xlsx {
namespace {

std::string main_part(const Archive& archive) {
  for (const Relationship& relationship : relationships_of(archive, "")) {
    if (relationship.type == "officeDocument") return relationship.part;
  }
  return "xl/workbook.xml";
}

class StringsReader final : public XmlHandler {
 public:
  explicit StringsReader(Workbook& book) : book_(book) {}

  void start(std::string_view element, Attributes /*attributes*/) override {
    if (element == "rPh") is_phonetic_ = true;
    is_text_ = element == "t" && !is_phonetic_;
  }

  void end(std::string_view element) override {
    is_text_ = false;
    if (element == "rPh") is_phonetic_ = false;
    if (element != "si") return;
    bytes_ += static_cast<double>(text_.size() + 2 * sizeof(decltype(book_.strings)::value_type));
    if (book_.strings.size() % 1'024 == 0)
      require_memory(bytes_, "the texts of " + book_.archive.name());
    book_.strings.push_back(unescaped(std::exchange(text_, {})));
  }

  void text(std::string_view piece) override {
    if (is_text_) append_piece(text_, piece, book_.archive);
  }

 private:
  Workbook& book_;
  std::string text_;
  double bytes_ = 0;
  bool is_text_ = false;
  bool is_phonetic_ = false;  // a reading aid beside Japanese text
};

NumberKind kind_of_built_in(std::size_t format) {
  const auto within = [format](std::size_t first, std::size_t last) {
    return format >= first && format <= last;
  };
  if (within(9, 10)) return NumberKind::percent;
  if (within(45, 47)) return NumberKind::duration;
  if (within(18, 21) || within(32, 33)) return NumberKind::time;
  return within(14, 22) || within(27, 36) || within(50, 58) ? NumberKind::date : NumberKind::plain;
}

// A format's letters tell its kind, apart from those in quotes, in brackets or after an escape.
NumberKind kind_of_format(const std::string& code) {
  std::string letters;
  for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else if (code[i] == '"' || code[i] == '[') {
      const std::size_t end = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
      if (code[i] == '[' && end > i + 1 && code.find_first_not_of("hms", i + 1) == end)
        return NumberKind::duration;
      i = end;
    } else {
      letters += code[i];
    }
  }
  if (letters.find('%') != std::string::npos) return NumberKind::percent;
  if (letters.find_first_of("dy") != std::string::npos) return NumberKind::date;
  if (letters.find('h') != std::string::npos) return NumberKind::time;
  if (letters.find('s') != std::string::npos) return NumberKind::duration;
  return letters.find('m') != std::string::npos ? NumberKind::date : NumberKind::plain;
}

std::vector<NumberKind> read_styles(const Archive& archive, const std::string& file) {
  std::map<std::size_t, NumberKind> formats;
  std::vector<NumberKind> styles;
  bool are_of_cells = false;
  for_each_element(archive, file, [&](std::string_view element, XmlHandler::Attributes attributes) {
    const std::size_t format = index_in(attribute(attributes, "numFmtId")).value_or(0);
    if (element == "numFmt")
      formats.emplace(format, kind_of_format(ascii_lower(attribute(attributes, "formatCode"))));
    if (element.ends_with("Xfs")) are_of_cells = element == "cellXfs";
    if (element == "xf" && are_of_cells)
      styles.push_back(formats.contains(format) ? formats[format] : kind_of_built_in(format));
  });
  return styles;
}

bool is_true(std::string_view flag) { return flag == "1" || flag == "true"; }

}  // namespace

Workbook::Workbook(Archive opened) : archive(std::move(opened)) {
  const std::string main = main_part(archive);
  const std::vector<Relationship> relationships = relationships_of(archive, main);
  for_each_element(archive, main, [&](std::string_view element, XmlHandler::Attributes attributes) {
    if (is_true(attribute(attributes, "date1904"))) counts_from_1904 = true;
    if (is_true(attribute(attributes, "fullCalcOnLoad"))) recalculates = true;
    if (element != "sheet") return;
    const auto found =
        std::ranges::find(relationships, attribute(attributes, "id"), &Relationship::id);
    if (found != relationships.end() && found->type == "worksheet")
      sheets.push_back({std::string(attribute(attributes, "name")), found->part,
                        attribute(attributes, "state").ends_with("idden")});
  });
  for (const auto& [id, type, part] : relationships) {
    if (type == "styles") styles = read_styles(archive, part);
    if (type != "sharedStrings" || !archive.has(part)) continue;
    StringsReader reader(*this);
    archive.read_xml(part, reader);
  }
}

// A text document is a package too, and a binary workbook's main part is no XML.
bool is_workbook(const Archive& archive) {
  const std::string main = main_part(archive);
  return format_extension(main) == ".xml" && archive.has(main) &&
         (main == "xl/workbook.xml" || std::ranges::count(relationships_of(archive, main),
                                                          "worksheet", &Relationship::type) > 0);
}

void append_piece(std::string& text, std::string_view piece, const Archive& archive) {
  text += piece;
  if (text.size() > limits::cell_bytes)
    throw archive.damage("a cell is longer than " + counted(limits::cell_bytes, "byte"));
}

std::string unescaped(std::string text) {
  constexpr std::size_t length = 7;
  for (std::size_t at = text.find("_x00"); at != std::string::npos && at + length <= text.size();
       at = text.find("_x00", at + 1)) {
    unsigned code = 0;
    const char* const end = &text[at + length - 1];
    if (std::from_chars(&text[at + 2], end, code, 16).ptr == end && *end == '_' && code > 0 &&
        code < 0x80)
      text.replace(at, length, 1, static_cast<char>(code));
  }
  return text;
}

}  // namespace vnet::xlsx
