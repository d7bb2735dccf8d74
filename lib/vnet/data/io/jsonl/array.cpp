#include "vnet/data/io/jsonl/array.hpp"

#include <fmt/format.h>

#include <memory>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/io/jsonl/nesting.hpp"

namespace vnet {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// Blanks the array's own brackets and all line ends, and makes line ends of its own commas. What is
// wrong within an element is left for the parser to find.
class ElementSplitter {
 public:
  explicit ElementSplitter(ByteSource bytes) : bytes_(std::move(bytes)) {}

  std::size_t fetch(std::span<char> into) {
    const std::size_t count = bytes_.read(into);
    if (count == 0 && !has_closed_) throw refusal("is cut short");
    for (char& byte : into.first(count)) byte = converted(byte);
    return count;
  }

 private:
  [[nodiscard]] Error refusal(const char* problem) const {
    return {Failure::file, fmt::format("{}: the JSON array {}", bytes_.name(), problem),
            "write one whole array of objects, or one object on each line"};
  }

  char converted(char byte) {
    const bool is_outside = nesting_.depth() == 0;
    if (!nesting_.is_structure(byte)) return byte;
    if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n') return ' ';
    if (has_closed_) throw refusal("is followed by more");
    if (is_outside) return ' ';
    has_closed_ = nesting_.depth() == 0;
    return has_closed_ || (nesting_.depth() == 1 && byte == ',') ? '\n' : byte;
  }

  ByteSource bytes_;
  JsonNesting nesting_;
  bool has_closed_ = false;
};

}  // namespace

bool looks_like_json_array(const ByteSource& bytes) {
  const std::string_view start = trim(bytes.start().substr(
      bytes.start().starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  if (!start.starts_with('[')) return false;
  // A header of CSV may start with a bracket too.
  const std::string_view rest = trim(start.substr(1));
  return rest.empty() || rest.starts_with('{') || rest.starts_with('[') || rest == "]";
}

ByteSource elements_as_lines(ByteSource array) {
  const auto first = std::make_shared<ByteSource>(std::move(array));
  const std::optional<std::size_t> size =
      first->can_restart() ? first->stored_size() : std::nullopt;
  return {first->name(), size, [first] {
            const auto splitter = std::make_shared<ElementSplitter>(
                first->can_restart() ? first->restarted() : std::move(*first));
            return std::bind_front(&ElementSplitter::fetch, splitter);
          }};
}

}  // namespace vnet
