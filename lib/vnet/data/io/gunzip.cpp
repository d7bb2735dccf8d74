#include "vnet/data/io/gunzip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace vnet {

Gunzip::Gunzip(std::string name, std::string_view start)
    : name_(std::move(name)), packed_(std::size_t{64} << 10) {
  constexpr int gzip_only = 16;
  if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
  stream_.avail_in = static_cast<uInt>(start.copy(packed_.data(), packed_.size()));
}

Gunzip::~Gunzip() { inflateEnd(&stream_); }

Error Gunzip::failure(const char* problem) const {
  return {Failure::file, fmt::format("{}: the gzip stream is {}", name_, problem),
          "download or copy the file again, and append to it only with gzip"};
}

std::size_t Gunzip::read(std::span<char> into, const Fetch& fetch) {
  const auto room =
      static_cast<uInt>(std::min<std::size_t>(into.size(), std::numeric_limits<uInt>::max()));
  stream_.next_out = reinterpret_cast<Bytef*>(into.data());
  stream_.avail_out = room;
  while (stream_.avail_out == room) {
    if (stream_.avail_in == 0) {
      stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
      stream_.avail_in = static_cast<uInt>(fetch(packed_));
      if (stream_.avail_in == 0 && is_between_members_) return 0;
    }
    if (is_between_members_ && *stream_.next_in == 0) {  // tapes and some archivers pad with zeros
      ++stream_.next_in;
      --stream_.avail_in;
      continue;
    }
    if (is_between_members_ && *stream_.next_in != 0x1f)
      throw failure("followed by bytes that are not gzip");
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END)
      throw failure(status == Z_BUF_ERROR ? "cut off" : "damaged");
    is_between_members_ = status == Z_STREAM_END;
    if (is_between_members_) inflateReset(&stream_);
  }
  return room - stream_.avail_out;
}

}  // namespace vnet
