#pragma once

#include <zlib.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/error.hpp"

namespace vnet {

/// Unpacks gzip members, one after another. zlib's own gzread passes over whatever follows a member
/// in silence, which would lose rows.
class Gunzip {
 public:
  /// Fills a buffer with packed bytes as far as it can, and returns how far. 0 is the end.
  using Fetch = std::function<std::size_t(std::span<char>)>;

  /// `start` was fetched already.
  Gunzip(std::string name, std::string_view start);
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  /// Unpacks at least one byte, unless the data has ended.
  std::size_t read(std::span<char> into, const Fetch& fetch);
  /// Fetched, but not yet unpacked.
  [[nodiscard]] std::size_t waiting() const { return stream_.avail_in; }

 private:
  [[nodiscard]] Error failure(const char* problem) const;

  std::string name_;
  std::vector<char> packed_;
  z_stream stream_{};
  bool is_between_members_ = false;
};

}  // namespace vnet
