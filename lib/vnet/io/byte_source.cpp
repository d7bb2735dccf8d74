#include "vnet/io/byte_source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/io/gunzip.hpp"

namespace vnet {

ByteSource::ByteSource(const Path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"),
            std::fclose) {
  if (!file_) throw file_error("read", path, errno);
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode))
    stored_size_ = status.st_size;
  constexpr std::size_t start_bytes = 64;
  start_.resize(start_bytes);
  start_.resize(read_stream(start_));
  if (!start_.starts_with("\x1f\x8b")) return;
  gunzip_ = std::make_unique<Gunzip>(name_, start_);
  start_.resize(start_bytes);
  start_.resize(read_stream(start_));
}

ByteSource::ByteSource(ByteSource&& other) noexcept = default;
ByteSource& ByteSource::operator=(ByteSource&& other) noexcept = default;
ByteSource::~ByteSource() = default;

std::size_t ByteSource::stored_offset() const {
  return fetched_ - (gunzip_ ? gunzip_->waiting() : 0);
}

std::size_t ByteSource::fetch(std::span<char> into) {
  ssize_t count = 0;
  while ((count = ::read(fileno(file_.get()), into.data(), into.size())) < 0) {
    if (errno != EINTR) throw file_error("read", name_, errno);
  }
  fetched_ += count;
  return count;
}

std::size_t ByteSource::read(std::span<char> into) {
  const std::size_t early = start_.copy(into.data(), into.size(), start_delivered_);
  start_delivered_ += early;
  return early + read_stream(into.subspan(early));
}

std::size_t ByteSource::read_stream(std::span<char> into) {
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < into.size(); filled += count)
    count = gunzip_ ? gunzip_->read(into.subspan(filled), std::bind_front(&ByteSource::fetch, this))
                    : fetch(into.subspan(filled));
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
