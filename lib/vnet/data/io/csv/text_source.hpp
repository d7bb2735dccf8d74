#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "vnet/data/io/byte_source.hpp"

namespace vnet::csv {

/// A file's text as UTF-8, converted if an encoding is named.
class TextSource {
 public:
  TextSource(ByteSource bytes, const std::string& encoding);

  [[nodiscard]] const ByteSource& bytes() const { return bytes_; }

  /// Appends the text of the next `count` bytes. Returns false once the file has ended. A byte that
  /// the encoding does not know becomes invalid UTF-8, for the reader to report with its line.
  bool append_to(std::string& text, std::size_t count);

 private:
  ByteSource bytes_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string unconverted_;
};

}  // namespace vnet::csv
