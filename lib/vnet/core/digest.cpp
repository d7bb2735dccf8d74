#include "vnet/core/digest.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <memory>

namespace vnet {

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  state_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), state_);
  return *this;
}

Digest& Digest::add_stream(const std::function<std::span<const std::byte>()>& next) {
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> stream(XXH3_createState(),
                                                                               XXH3_freeState);
  if (!stream) throw std::bad_alloc();
  XXH3_64bits_reset_withSeed(stream.get(), state_);
  for (auto bytes = next(); !bytes.empty(); bytes = next())
    XXH3_64bits_update(stream.get(), bytes.data(), bytes.size());
  state_ = XXH3_64bits_digest(stream.get());
  return *this;
}

std::string Digest::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace vnet
