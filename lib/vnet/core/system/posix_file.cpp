#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "vnet/core/machine.hpp"
#include "vnet/core/system/file.hpp"
#include "vnet/core/system/posix.hpp"

namespace vnet::os {
namespace {

namespace fs = std::filesystem;

// macOS refuses to move 2 GB or more at once.
constexpr std::size_t most_at_once = std::size_t{1} << 30;

int descriptor_of(std::intptr_t handle) { return static_cast<int>(handle); }

bool is_at(int descriptor, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

// `move` is like pread or pwrite, either of which may stop short.
template <class Move, class Byte>
bool transfer(const Move& move, int descriptor, std::span<Byte> bytes, std::size_t offset) {
  while (!bytes.empty()) {
    const ssize_t moved = move(descriptor, bytes.data(), std::min(bytes.size(), most_at_once),
                               static_cast<off_t>(offset));
    if (moved < 0 && errno == EINTR) continue;
    if (moved == 0) errno = EIO;
    if (moved <= 0) return false;
    bytes = bytes.subspan(moved);
    offset += moved;
  }
  return true;
}

}  // namespace

File::~File() {
  const int cause = errno;
  if (*this) close(descriptor_of(handle_));
  errno = cause;
}

File File::to_read(const Path& path) { return File(open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

File File::to_write(const Path& path) {
  return File(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
}

// The copy must not stand in for a standard stream that is closed.
File File::copy_of(int descriptor) {
  return File(fcntl(descriptor, F_DUPFD_CLOEXEC, standard_error + 1));
}

// Unlinking works on network file systems too, where O_TMPFILE does not.
File File::temporary_in(const Path& folder) {
  std::string name = folder / "vnet-XXXXXX";
  File file(mkostemp(name.data(), O_CLOEXEC));
  if (file) unlink(name.c_str());
  return file;
}

// The claim is a lock, so the draft of a killed run is free for the next.
File File::claim_draft(const Path& draft, const Path& target) {
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  File file(descriptor);
  std::error_code ignored;
  if (!file) {
    const int cause = errno;
    errno = fs::exists(fs::symlink_status(draft, ignored)) ? EBUSY : cause;
    return file;
  }
  const bool in_use = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (in_use || !is_at(descriptor, draft) || ftruncate(descriptor, 0) != 0) {
    errno = EBUSY;
    return {};
  }
  if (const fs::file_status status = fs::status(target, ignored); fs::exists(status))
    fs::permissions(draft, status.permissions(), ignored);
  return file;
}

std::optional<std::size_t> File::size() const {
  struct stat status{};
  if (fstat(descriptor_of(handle_), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

std::optional<std::size_t> File::terminal_width() const {
  if (isatty(descriptor_of(handle_)) == 0) return std::nullopt;
  winsize window{};
  ioctl(descriptor_of(handle_), TIOCGWINSZ, &window);
  return window.ws_col;
}

std::optional<std::size_t> File::read(std::span<char> into) const {
  while (true) {
    const ssize_t count =
        ::read(descriptor_of(handle_), into.data(), std::min(into.size(), most_at_once));
    if (count >= 0) return count;
    if (errno != EINTR) return std::nullopt;
  }
}

bool File::is_ready(std::chrono::milliseconds wait) const {
  pollfd pipe{.fd = descriptor_of(handle_), .events = POLLIN, .revents = 0};
  return poll(&pipe, 1, static_cast<int>(wait.count())) != 0;
}

bool File::write(std::string_view bytes) const {
  const auto append = [](int descriptor, const char* data, std::size_t count, off_t) {
    return ::write(descriptor, data, count);
  };
  return transfer(append, descriptor_of(handle_), std::span(bytes), 0);
}

bool File::read_at(std::size_t offset, std::span<std::byte> into) const {
  return transfer(pread, descriptor_of(handle_), into, offset);
}

bool File::write_at(std::size_t offset, std::span<const std::byte> bytes) const {
  return transfer(pwrite, descriptor_of(handle_), bytes, offset);
}

bool File::publish(const Path& draft, const Path& target) const {
  if (!flush_to_disk(descriptor_of(handle_)) || std::rename(draft.c_str(), target.c_str()) != 0)
    return false;
  // The rename itself survives a power cut only once its folder is synced.
  if (const File folder = to_read(target.parent_path())) fsync(descriptor_of(folder.handle_));
  return true;
}

void File::discard(const Path& draft) const { unlink(draft.c_str()); }

Path resolved(const Path& path) {
  std::error_code failed;
  const Path full = fs::weakly_canonical(fs::absolute(path, failed), failed);
  return failed ? path : full;
}

bool is_special(const Path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// The default is not /tmp, which is often held in memory.
Path scratch_folder() {
  const std::string_view chosen = environment_variable("TMPDIR");
  return chosen.empty() ? "/var/tmp" : chosen;
}

}  // namespace vnet::os
