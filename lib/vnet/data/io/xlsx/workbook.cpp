#include "vnet/data/io/xlsx/workbook.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"

namespace vnet::xlsx {
namespace {

constexpr const char* main_file = "xl/workbook.xml";

// For files whose elements say all in their attributes.
class ElementReader final : public XmlHandler {
 public:
  using Visit = std::function<void(std::string_view element, Attributes attributes)>;

  explicit ElementReader(Visit visit) : visit_(std::move(visit)) {}
  void start(std::string_view element, Attributes attributes) override {
    visit_(element, attributes);
  }

 private:
  Visit visit_;
};

void for_each_element(const Archive& archive, const std::string& file, ElementReader::Visit visit) {
  ElementReader reader(std::move(visit));
  archive.read_xml(file, reader);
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
  if (format == 46) return NumberKind::duration;
  if (within(18, 21) || within(32, 33) || within(45, 47)) return NumberKind::time;
  return within(14, 22) || within(27, 36) || within(50, 58) ? NumberKind::date : NumberKind::plain;
}

// By its letters, apart from those in quotes, in brackets or after an escape.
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
  if (letters.find_first_of("dy") != std::string::npos) return NumberKind::date;
  if (letters.find_first_of("hs") != std::string::npos) return NumberKind::time;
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

struct Relation {
  std::string type;  // the last word of its address
  std::string file;
};

std::map<std::string, Relation, std::less<>> read_relations(const Archive& archive) {
  std::map<std::string, Relation, std::less<>> relations;
  for_each_element(archive, "xl/_rels/workbook.xml.rels",
                   [&](std::string_view, XmlHandler::Attributes attributes) {
                     const Path target = Path("/xl") / attribute(attributes, "Target");
                     relations.emplace(attribute(attributes, "Id"),
                                       Relation{Path(attribute(attributes, "Type")).filename(),
                                                target.lexically_normal().relative_path()});
                   });
  return relations;
}

bool is_true(std::string_view flag) { return flag == "1" || flag == "true"; }

}  // namespace

Workbook::Workbook(Archive opened) : archive(std::move(opened)) {
  const auto relations = read_relations(archive);
  for_each_element(
      archive, main_file, [&](std::string_view element, XmlHandler::Attributes attributes) {
        if (is_true(attribute(attributes, "date1904"))) counts_from_1904 = true;
        if (is_true(attribute(attributes, "fullCalcOnLoad"))) recalculates = true;
        const auto found = relations.find(attribute(attributes, "id"));
        if (element != "sheet" || found == relations.end() || found->second.type != "worksheet")
          return;
        sheets.push_back({std::string(attribute(attributes, "name")), found->second.file,
                          attribute(attributes, "state").ends_with("idden")});
      });
  for (const auto& [id, relation] : relations) {
    if (relation.type == "styles") styles = read_styles(archive, relation.file);
    if (relation.type != "sharedStrings" || !archive.has(relation.file)) continue;
    StringsReader reader(*this);
    archive.read_xml(relation.file, reader);
  }
}

bool is_workbook(const Archive& archive) { return archive.has(main_file); }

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
