#include "vnet/io/byte_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>

#include "vnet/core/text.hpp"

namespace vnet {

ByteSource::ByteSource(const Path& path)
    : name_(path == "-" ? "standard input" : path.string()), stream_(nullptr, gzclose) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw file_error("read", path, errno);
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) stored_size_ = status.st_size;
  stream_.reset(gzdopen(descriptor, "rb"));
  if (!stream_) throw std::bad_alloc();
  gzbuffer(stream_.get(), 64 << 10);
  start_.resize(64);
  start_.resize(read_stream(start_));
}

bool ByteSource::compressed() const { return gzdirect(stream_.get()) == 0; }

std::size_t ByteSource::stored_offset() const {
  return static_cast<std::size_t>(std::max<z_off_t>(gzoffset(stream_.get()), 0));
}

std::size_t ByteSource::read(std::span<char> into) {
  const std::size_t early = start_.copy(into.data(), into.size(), start_delivered_);
  start_delivered_ += early;
  return early + read_stream(into.subspan(early));
}

std::size_t ByteSource::read_stream(std::span<char> into) {
  const std::size_t filled = gzfread(into.data(), 1, into.size(), stream_.get());
  int problem = Z_OK;
  gzerror(stream_.get(), &problem);
  if (problem == Z_ERRNO) throw file_error("read", name_, errno);
  if (problem == Z_MEM_ERROR) throw std::bad_alloc();
  if (problem != Z_OK) {
    throw Error(Failure::file,
                fmt::format("{}: the gzip stream is {}", name_,
                            problem == Z_BUF_ERROR ? "cut off" : "damaged"),
                "download or copy the file again");
  }
  return filled;
}

void refuse_foreign_format(const ByteSource& source) {
  struct Format {
    std::string_view start, what, remedy;
  };
  constexpr std::string_view as_csv = "save it as CSV";
  constexpr std::string_view unpack = "unpack it first; vnet reads only gzip itself";
  constexpr std::string_view download = "the download failed; fetch the file itself again";
  constexpr std::array<Format, 11> formats{{
      {"pk\x03\x04", "a workbook or another zip file", "save it as CSV, or unpack it"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook", as_csv},
      {"par1\x15", "a Parquet file", as_csv},
      {"sqlite format 3", "an SQLite database", "export the table as CSV"},
      {"\x93numpy", "a NumPy array", as_csv},
      {"\xfd"
       "7zxz",
       "an xz archive", unpack},
      {"\x28\xb5\x2f\xfd", "a zstd archive", unpack},
      {"bzh91ay", "a bzip2 archive", unpack},
      {"<!doctype html", "a web page", download},
      {"<html", "a web page", download},
      {"version https://git-lfs", "a Git LFS pointer", "run git lfs pull"},
  }};
  const std::string start = ascii_lower(trim(source.start()));
  for (const Format& format : formats) {
    if (!start.starts_with(format.start)) continue;
    throw Error(Failure::file,
                fmt::format("{} is {}, not CSV or IDX data", source.name(), format.what),
                std::string(format.remedy));
  }
}

}  // namespace vnet
