#include "vnet/data/io/jsonl/line.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/list_text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {

namespace {

// Python writes a gap as NaN, which JSON does not have.
std::string with_null_for_nan(std::string_view text) {
  std::string mended;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_quoted && text.substr(i).starts_with("NaN")) {
      mended += "null";
      i += 2;
      continue;
    }
    mended += text[i];
    if (text[i] == '"') is_quoted = !is_quoted;
    if (text[i] == '\\' && i + 1 < text.size()) mended += text[++i];
  }
  return mended;
}

// The events of nlohmann's SAX parser.
class ObjectEvents {
 public:
  ObjectEvents(const JsonLine& line, const JsonLine::Visitor& visitor)
      : line_(line), visitor_(visitor) {}

  bool null() { return value({}); }
  bool boolean(bool flag) { return value({Type::boolean, flag ? "true" : "false"}); }
  bool number_integer(std::int64_t number) {
    return value({Type::integer, std::to_string(number)});
  }
  bool number_unsigned(std::uint64_t number) {
    return value({Type::integer, std::to_string(number)});
  }
  bool number_float(double number, const std::string& text) {
    return value({is_long_integer(text) ? Type::integer : Type::real, text, number});
  }
  bool binary(const nlohmann::json::binary_t& /*bytes*/) { return value({Type::nested}); }
  bool string(const std::string& text) { return value({Type::string, trim(checked(text))}); }
  bool key(const std::string& text) {
    if (depth_ == 1) key_ = checked(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return depth_ == 0 ? ++depth_ > 0 : descend(false); }
  bool start_array(std::size_t /*size*/) {
    if (depth_ == 0) value({Type::nested});
    return descend(depth_ == 1);
  }
  bool end_object() {
    if (--depth_ != 1) return true;
    return value(is_list_ ? JsonValue{Type::list, list_ += ']'} : JsonValue{Type::nested});
  }
  bool end_array() { return end_object(); }
  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) {
    throw line_.refusal(find_invalid_utf8(line_.text)
                            ? "this is not UTF-8 text"
                            : fmt::format("the JSON is not valid near byte {}", byte),
                        one_to_a_line);
  }

 private:
  using Type = JsonValue::Type;

  static constexpr const char* one_to_a_line =
      "write one whole JSON object on each line, or one array of objects, in UTF-8";

  bool value(const JsonValue& given) {
    if (depth_ == 0) throw line_.refusal("this is not a JSON object", one_to_a_line);
    if (depth_ == 1) visitor_(key_, given);
    if (depth_ > 1 && is_list_) add_item(given);
    return true;
  }

  bool descend(bool is_list) {
    is_list_ = is_list;
    list_ = "[";
    if (++depth_ <= limits::json_depth) return true;
    throw line_.refusal(fmt::format("it is nested more than {} deep", limits::json_depth),
                        "leave such keys out");
  }

  void add_item(const JsonValue& item) {
    if (list_.size() > 1) list_ += ',';
    if (item.type == Type::string) {
      list_ += quoted_item(item.text);
    } else {
      list_ += item.type == Type::null ? "null" : item.text;
    }
    is_list_ = list_.size() < limits::cell_bytes;
  }

  [[nodiscard]] std::string_view checked(std::string_view text) const {
    if (depth_ > 1 || (text.size() <= limits::cell_bytes && text.find('\0') == std::string::npos))
      return text;
    throw line_.refusal(
        "a text has a zero byte, or more than " + counted(limits::cell_bytes, "byte"),
        "shorten it, or leave it out");
  }

  const JsonLine& line_;
  const JsonLine::Visitor& visitor_;
  std::size_t depth_ = 0;
  std::string key_;
  bool is_list_ = false;  // Whether the open value is an array of plain values so far.
  std::string list_;
};

}  // namespace

void JsonLine::visit(const Visitor& visitor) const {
  // The parser would take a zero byte for the end.
  if (text.find('\0') != std::string_view::npos)
    throw refusal("this is not UTF-8 text (it holds a zero byte)",
                  "save the file as UTF-8, or name its encoding in data.encoding");
  const std::string mended =
      text.find("NaN") == std::string_view::npos ? "" : with_null_for_nan(text);
  ObjectEvents events(*this, visitor);
  nlohmann::json::sax_parse(mended.empty() ? text : mended, &events);
}

Error JsonLine::refusal(const std::string& problem, std::string hint) const {
  return {Failure::file,
          fmt::format("{}, {} {}: {}", heading.source, heading.traits.row_noun, number, problem),
          std::move(hint)};
}

}  // namespace vnet
