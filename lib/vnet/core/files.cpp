#include "vnet/core/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <memory>
#include <system_error>

#include "vnet/core/text.hpp"

namespace vnet {
namespace {

namespace fs = std::filesystem;

std::string remedy(const Path& path, int cause) {
  std::error_code ignored;
  const Path folder = path.parent_path();
  switch (cause) {
    case ENOENT:
      if (path.string().find('\\') != std::string::npos) {
        return "this looks like a Windows path; separate folders with forward slashes";
      }
      if (!folder.empty() && !fs::exists(folder, ignored)) {
        return fmt::format("the folder {} does not exist; create it or correct the path",
                           folder.string());
      }
      return "check the path; one in a config is relative to that config";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "free some space or choose another place; any earlier file there is unchanged";
    case EISDIR:
      return "name a file, not a folder";
    default:
      return "check the path and its permissions";
  }
}

Path resolved(const Path& path) {
  std::error_code failed;
  const Path full = fs::weakly_canonical(fs::absolute(path, failed), failed);
  return failed ? path : full;
}

bool is_at(int descriptor, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

Error file_error(std::string_view action, const Path& path, int cause) {
  return {Failure::file,
          fmt::format("cannot {} {}: {}", action, path.string(),
                      ascii_lower(std::generic_category().message(cause))),
          remedy(path, cause)};
}

std::string read_file(const Path& path, std::size_t most) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) throw file_error("read", path, errno);
  std::error_code no_size;
  const std::size_t size = fs::file_size(path, no_size);
  std::string bytes;
  for (std::size_t step = no_size ? 4096 : size + 1; bytes.size() < most; step *= 2) {
    const std::size_t filled = bytes.size();
    const std::size_t wanted = std::min(step, most - filled);
    bytes.resize(filled + wanted);
    bytes.resize(filled + std::fread(&bytes[filled], 1, wanted, file.get()));
    if (bytes.size() < filled + wanted) break;
  }
  if (std::ferror(file.get()) != 0) throw file_error("read", path, errno);
  return bytes;
}

ReadOnlyFile::ReadOnlyFile(Path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw file_error("read", path_, errno);
}

ReadOnlyFile::~ReadOnlyFile() { close(descriptor_); }

std::size_t ReadOnlyFile::size() const {
  return std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0);
}

void ReadOnlyFile::read(std::size_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count <= 0) throw file_error("read", path_, count < 0 ? errno : EIO);
    into = into.subspan(count);
    offset += count;
  }
}

std::optional<int> descriptor_named(const Path& path) {
  const Path normal = path.lexically_normal();
  if (normal == "/dev/stdout") return STDOUT_FILENO;
  if (normal == "/dev/stderr") return STDERR_FILENO;
  const std::string name = normal.filename();
  int descriptor = 0;
  const bool is_number =
      !name.empty() && std::from_chars(name.data(), name.data() + name.size(), descriptor).ptr ==
                           name.data() + name.size();
  return is_number && (normal.parent_path() == "/dev/fd" || normal.parent_path() == "/proc/self/fd")
             ? std::optional(descriptor)
             : std::nullopt;
}

bool is_stream(const Path& path) {
  std::error_code ignored;
  return descriptor_named(path) || fs::is_other(path, ignored);
}

bool same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  if (fs::is_other(a, ignored) || (is_stream(a) && is_stream(b)))
    return false;  // any number of outputs may go to /dev/null
  return fs::equivalent(a, b, ignored) || resolved(a) == resolved(b);
}

bool names_gzip(const Path& file) { return ascii_lower(file.extension().string()) == ".gz"; }

std::string format_extension(const Path& file) {
  return ascii_lower((names_gzip(file) ? file.stem() : file).extension().string());
}

Path with_suffix(Path path, std::string_view suffix) {
  path += suffix;
  return path;
}

AtomicFile::AtomicFile(Path target) : shown_(std::move(target)), target_(resolved(shown_)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(shown_, ignored);
  if (fs::is_directory(status) || !shown_.has_filename()) throw file_error("write", shown_, EISDIR);
  if (is_stream(shown_)) {
    const std::optional<int> named = descriptor_named(shown_);
    descriptor_ =
        named ? fcntl(*named, F_DUPFD_CLOEXEC, 0) : open(shown_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw file_error("write", shown_, errno);
    return;
  }
  open_draft();
  if (fs::exists(status)) fs::permissions(draft_, status.permissions(), ignored);
}

// A writer holds a lock on its draft. So runs at the same time get a draft each, and one left by
// a killed run is unlocked and taken over by the next.
void AtomicFile::open_draft() {
  for (int slot = 0;; ++slot) {
    const Path draft =
        target_.parent_path() / fmt::format(".{}.{}.tmp", target_.filename().string(), slot);
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0) {
      const int cause = errno;
      std::error_code ignored;
      if (fs::exists(fs::symlink_status(draft, ignored))) continue;  // someone else's
      throw file_error("write", shown_, cause);
    }
    const bool in_use = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!in_use && is_at(descriptor, draft) && ftruncate(descriptor, 0) == 0) {
      descriptor_ = descriptor;
      draft_ = draft;
      return;
    }
    close(descriptor);
  }
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
  close(descriptor_);
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw file_error("write", shown_, errno);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void AtomicFile::commit() {
  if (draft_.empty()) return;
  if (fsync(descriptor_) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0) {
    throw file_error("write", shown_, errno);
  }
  draft_.clear();
  // The rename itself survives a power cut only once its folder is synced.
  const int folder = open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void write_file(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const Path& path) {
  if (is_stream(path)) return;  // opening a pipe and closing it would end its reader
  const AtomicFile probe(path);
}

}  // namespace vnet
