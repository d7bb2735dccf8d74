#include "vnet/data/io/byte_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"

namespace vnet {

ByteSource::ByteSource(const Path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      path_(path),
      file_(path == "-" ? os::File::copy_of(os::standard_input) : os::File::to_read(path)) {
  if (!file_) throw file_error("read", path, errno);
  stored_size_ = file_.size();
  read_start();
}

ByteSource::ByteSource(std::string name, std::optional<std::size_t> size, Open open)
    : name_(std::move(name)), stored_size_(size), open_(std::move(open)), stream_(open_()) {
  read_start();
}

ByteSource ByteSource::restarted() const {
  return file_ ? ByteSource(path_) : ByteSource(name_, stored_size_, open_);
}

void ByteSource::read_start() {
  constexpr std::size_t start_bytes = 64;
  // A line of text is enough to go by, and its writer may be waiting for an answer.
  const auto has_line = [&] {
    return !stored_size_ && start_.find('\n') != std::string::npos && start_.front() != 0;
  };
  for (std::size_t count = 1; count > 0 && start_.size() < start_bytes && !has_line();) {
    std::array<char, start_bytes> more{};
    count = fetch(std::span(more).subspan(start_.size()));
    start_.append(more.data() + start_.size(), count);
  }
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
  const std::optional<std::size_t> count = file_ ? file_.read(into) : stream_(into);
  if (!count) throw file_error("read", name_, errno);
  fetched_ += *count;
  return *count;
}

bool ByteSource::pauses_after(std::string_view bytes) const {
  // Whoever wrote many lines at once is likely to go on or to end, and is given a moment for that.
  constexpr std::chrono::milliseconds moment(20);
  return !bytes.empty() && !file_.is_ready({}) &&
         (std::ranges::count(bytes.substr(0, 1 << 16), '\n') <= 2 || !file_.is_ready(moment));
}

std::size_t ByteSource::read(std::span<char> into) {
  std::size_t filled = start_.copy(into.data(), into.size(), start_delivered_);
  start_delivered_ += filled;
  if (!follows_pauses_) return filled + read_stream(into.subspan(filled));
  is_paused_ = false;
  for (std::size_t count = 1; count > 0 && filled < into.size(); filled += count) {
    is_paused_ = pauses_after({into.data(), filled});
    count = is_paused_ ? 0 : fetch(into.subspan(filled));
  }
  return filled;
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

  constexpr std::string_view unpack = "unpack it first; vnet reads only gzip and zip itself";
  constexpr std::string_view download = "the download failed; fetch the file itself again";
  constexpr std::array<Format, 9> formats{{
      {"pk\x03\x04", "an archive or a workbook within an archive", "unpack the outer one"},
      {"\xd0\xcf\x11\xe0", "an .xls workbook, or one with a password",
       "save it as .xlsx without a password, or as CSV: soffice --convert-to xlsx FILE"},
      {"sqlite format 3", "an SQLite database", "export the table as CSV"},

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
                fmt::format("{} is {}, which vnet does not read", source.name(), format.what),
                std::string(format.remedy));
  }
}

}  // namespace vnet
