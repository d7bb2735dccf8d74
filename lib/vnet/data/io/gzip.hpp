#pragma once

#include <zlib.h>

#include <string>
#include <string_view>

namespace vnet {

/// Packs one gzip member, a piece at a time.
class Gzip {
 public:
  Gzip();
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  /// Each returns the packed bytes that are ready.
  [[nodiscard]] std::string add(std::string_view bytes) { return pack(bytes, Z_NO_FLUSH); }
  [[nodiscard]] std::string finish() { return pack({}, Z_FINISH); }

 private:
  [[nodiscard]] std::string pack(std::string_view bytes, int flush);

  z_stream stream_{};
};

}  // namespace vnet
