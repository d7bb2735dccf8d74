#include "vnet/data/io/gzip.hpp"

#include <new>
#include <vector>

namespace vnet {

Gzip::Gzip() {
  constexpr int as_gzip = 16;
  if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + as_gzip, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
}

std::string Gzip::pack(std::string_view bytes, int flush) {
  std::vector<Bytef> plain(bytes.begin(), bytes.end());
  std::vector<Bytef> piece(std::size_t{64} << 10);
  stream_.next_in = plain.data();
  stream_.avail_in = static_cast<uInt>(plain.size());
  std::string packed;
  for (stream_.avail_out = 0; stream_.avail_out == 0;) {
    stream_.next_out = piece.data();
    stream_.avail_out = static_cast<uInt>(piece.size());
    deflate(&stream_, flush);
    packed.append(piece.begin(), piece.end() - stream_.avail_out);
  }
  return packed;
}

}  // namespace vnet
