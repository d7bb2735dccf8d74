#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "vnet/core/error.hpp"
#include "vnet/core/system/file.hpp"

namespace vnet {

using Path = std::filesystem::path;

/// "cannot `action` `path`", with the reason and a remedy for the `errno` value `cause`.
[[nodiscard]] Error file_error(std::string_view action, const Path& path, int cause);

/// The file's bytes, but no more than `most`.
[[nodiscard]] std::string read_file(const Path& path, std::size_t most);

/// Both throw a `file_error`. The second also takes a path such as /dev/stdout or /dev/fd/3 for
/// that open descriptor, since opening it anew would lose its place in a file that it is redirected
/// to.
[[nodiscard]] os::File open_to_read(const Path& path);
[[nodiscard]] os::File open_to_write(const Path& path);

/// With forward slashes, which every system takes.
[[nodiscard]] std::string portable_text(const Path& path);

/// Whether both paths lead to one file, which need not exist yet.
[[nodiscard]] bool same_file(const Path& a, const Path& b);

[[nodiscard]] bool names_gzip(const Path& file);
/// In lower case, and before any `.gz`.
[[nodiscard]] std::string format_extension(const Path& file);

[[nodiscard]] Path with_suffix(Path path, std::string_view suffix);

/// A device, a pipe or an open descriptor, beside which nothing belongs.
[[nodiscard]] bool is_stream(const Path& path);

/// Writes beside the target and renames on `commit`, so a reader sees the old file or the new one.
/// Devices and pipes, which cannot be replaced, are written directly.
class AtomicFile {
 public:
  explicit AtomicFile(Path target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  Path shown_;   // as the user gave it
  Path target_;  // with links resolved, so that a link stays a link
  Path draft_;
  os::File file_;
};

void write_file(const Path& path, std::string_view bytes);

/// Fails now as writing `path` would fail later.
void check_writable(const Path& path);

}  // namespace vnet
