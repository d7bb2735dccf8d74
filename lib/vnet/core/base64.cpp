#include "vnet/core/base64.hpp"

#include <array>
#include <cstdint>

namespace vnet {
namespace {

constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t pending = 0;
  int bits = 0;
  for (const unsigned char byte : bytes) {
    pending = pending << 8 | byte;
    for (bits += 8; bits >= 6; bits -= 6) text += base64_digits[pending >> (bits - 6) & 63];
  }
  if (bits > 0) text += base64_digits[pending << (6 - bits) & 63];
  return text;
}

std::string from_base64(std::string_view text) {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t i = 0; i < base64_digits.size(); ++i)
    values[static_cast<unsigned char>(base64_digits[i])] = static_cast<std::uint8_t>(i);
  std::string bytes;
  std::uint32_t pending = 0;
  int bits = 0;
  for (const unsigned char digit : text) {
    pending = pending << 6 | values[digit];
    for (bits += 6; bits >= 8; bits -= 8) bytes += static_cast<char>(pending >> (bits - 8));
  }
  return bytes;
}

}  // namespace vnet
