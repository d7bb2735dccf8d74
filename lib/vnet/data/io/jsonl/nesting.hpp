#pragma once

#include <cstddef>
#include <utility>

namespace vnet {

/// Follows a JSON text a byte at a time, only so far as to know its strings and its depth.
class JsonNesting {
 public:
  /// Takes the next byte, and tells whether it stands outside all strings. An opening quote does.
  bool is_structure(char byte) {
    if (is_quoted_) {
      is_quoted_ = std::exchange(is_escaped_, !is_escaped_ && byte == '\\') || byte != '"';
      return false;
    }
    is_quoted_ = byte == '"';
    if (byte == '[' || byte == '{') ++depth_;
    if ((byte == ']' || byte == '}') && depth_ > 0) --depth_;
    return true;
  }

  /// Counts the containers that are open after the last byte.
  [[nodiscard]] std::size_t depth() const { return depth_; }

 private:
  std::size_t depth_ = 0;
  bool is_quoted_ = false;
  bool is_escaped_ = false;
};

}  // namespace vnet
