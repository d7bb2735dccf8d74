#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace vnet {

/// A 64-bit XXH3 chain over a sequence of parts. It detects damage and change, not forgery.
class Digest {
 public:
  Digest& add_bytes(std::span<const std::byte> bytes);
  Digest& add(std::string_view text) { return add_values(text); }

  /// As `add_bytes` on all that `next` gives, until it gives none.
  Digest& add_stream(const std::function<std::span<const std::byte>()>& next);

  template <class Contiguous>
  Digest& add_values(const Contiguous& values) {
    return add_bytes(std::as_bytes(std::span(values.data(), values.size())));
  }

  [[nodiscard]] std::uint64_t value() const { return state_; }
  /// Sixteen hexadecimal digits.
  [[nodiscard]] std::string hex() const;

 private:
  unsigned long long state_ = 0;
};

}  // namespace vnet
