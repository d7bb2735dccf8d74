#include "vnet/data/io/csv/text_source.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <utility>

#include "vnet/core/text.hpp"

namespace vnet::csv {

TextSource::TextSource(ByteSource bytes, const std::string& encoding)
    : bytes_(std::move(bytes)), converter_(nullptr, iconv_close) {
  if (encoding.empty()) return;
  void* const converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(Failure::usage, "data.encoding cannot be " + quote(encoding),
                "use a name that `iconv --list` prints, such as windows-1252, latin1 or utf-16");
  }
  converter_.reset(converter);
}

bool TextSource::append_to(std::string& text, std::size_t count) {
  std::string& target = converter_ ? unconverted_ : text;
  const std::size_t before = target.size();
  target.resize(before + count);
  target.resize(before + bytes_.read(std::span(target).subspan(before)));
  const bool more = target.size() == before + count || bytes_.is_paused();
  if (!converter_) return more;

  constexpr std::size_t most_growth = 4;  // UTF-8 bytes for one byte of any encoding
  char* input = unconverted_.data();
  std::size_t input_left = unconverted_.size();
  std::size_t room = most_growth * (input_left + 4);
  text.resize(text.size() + room);
  char* output = text.data() + text.size() - room;
  iconv(converter_.get(), &input, &input_left, &output, &room);
  // EINVAL is a character that the next bytes will complete.
  const bool failed = input_left > 0 && (errno != EINVAL || !more);
  // Some converters hold a letter back, in case a mark follows that combines with it.
  if (!more) iconv(converter_.get(), nullptr, nullptr, &output, &room);
  text.resize(text.size() - room);
  unconverted_.erase(0, unconverted_.size() - input_left);
  if (failed) text += '\xff';
  return more && !failed;
}

}  // namespace vnet::csv
