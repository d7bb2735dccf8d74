#include "vnet/core/digest.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace vnet {

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  state_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), state_);
  return *this;
}

std::string Digest::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace vnet
