#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

// The operating system's files. Whatever fails here leaves its cause in `errno`.
namespace vnet::os {

using Path = std::filesystem::path;

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

/// An open file, pipe or device, whose bytes pass unchanged. No child process inherits it.
class File {
 public:
  File() = default;
  File(File&& other) noexcept : handle_(std::exchange(other.handle_, none)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File();

  /// It stays the same file when its path is given to another.
  [[nodiscard]] static File to_read(const Path& path);
  /// Creates the file, or empties it.
  [[nodiscard]] static File to_write(const Path& path);
  /// Shares its place in the file with that descriptor of this process.
  [[nodiscard]] static File copy_of(int descriptor);
  /// A new file that the system removes however the process ends.
  [[nodiscard]] static File temporary_in(const Path& folder);
  /// An empty file to replace `target` with, which has the same permissions. No one else can claim
  /// it while it is open, and EBUSY says that it is someone else's.
  [[nodiscard]] static File claim_draft(const Path& draft, const Path& target);

  explicit operator bool() const { return handle_ != none; }

  /// Only a regular file has one.
  [[nodiscard]] std::optional<std::size_t> size() const;
  /// Only a terminal has one. It is 0 if the terminal does not tell.
  [[nodiscard]] std::optional<std::size_t> terminal_width() const;

  /// How many bytes there were for now: 0 at the end.
  [[nodiscard]] std::optional<std::size_t> read(std::span<char> into) const;
  /// Whether `read` would return at once, now or within that time.
  [[nodiscard]] bool is_ready(std::chrono::milliseconds wait) const;
  /// EPIPE says that the reader has gone.
  [[nodiscard]] bool write(std::string_view bytes) const;

  /// These move all of the bytes or fail, and any number of threads may call them.
  [[nodiscard]] bool read_at(std::size_t offset, std::span<std::byte> into) const;
  [[nodiscard]] bool write_at(std::size_t offset, std::span<const std::byte> bytes) const;
  void prefetch(std::size_t offset, std::size_t bytes) const;

  /// Puts a claimed draft in the target's place in one step, which survives a power cut.
  [[nodiscard]] bool publish(const Path& draft, const Path& target) const;
  void discard(const Path& draft) const;

 private:
  static constexpr std::intptr_t none = -1;

  explicit File(std::intptr_t handle) : handle_(handle) {}

  std::intptr_t handle_ = none;
};

/// Absolute and with links followed, as far as it exists.
[[nodiscard]] Path resolved(const Path& path);

/// Whether the path leads to a pipe or a device.
[[nodiscard]] bool is_special(const Path& path);

/// Where large temporary files belong: TMPDIR, or the system's place for them on a disk.
[[nodiscard]] Path scratch_folder();

}  // namespace vnet::os
