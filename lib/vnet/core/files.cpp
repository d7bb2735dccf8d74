#include "vnet/core/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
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
      if (portable_text(path).find('\\') != std::string::npos) {
        return "this looks like a Windows path; separate folders with forward slashes";
      }
      if (!folder.empty() && !fs::exists(folder, ignored)) {
        return fmt::format("the folder {} does not exist; create it or correct the path",
                           folder.string());
      }
      return "check the path; one in a config is relative to that config";
    case ENOSPC:
#ifdef EDQUOT
    case EDQUOT:
#endif
    case EFBIG:
      return "free some space or choose another place; any earlier file there is unchanged";
    case EISDIR:
      return "name a file, not a folder";
    default:
      return "check the path and its permissions";
  }
}

std::optional<int> descriptor_named(const Path& path) {
  const Path normal = path.lexically_normal();
  if (normal == "/dev/stdout") return os::standard_output;
  if (normal == "/dev/stderr") return os::standard_error;
  const std::string name = normal.filename().string();
  int descriptor = 0;
  const bool is_number =
      !name.empty() && std::from_chars(name.data(), name.data() + name.size(), descriptor).ptr ==
                           name.data() + name.size();
  return is_number && (normal.parent_path() == "/dev/fd" || normal.parent_path() == "/proc/self/fd")
             ? std::optional(descriptor)
             : std::nullopt;
}

}  // namespace

Error file_error(std::string_view action, const Path& path, int cause) {
  return {Failure::file,
          fmt::format("cannot {} {}: {}", action, path.string(),
                      ascii_lower(std::generic_category().message(cause))),
          remedy(path, cause)};
}

os::File open_to_read(const Path& path) {
  os::File file = os::File::to_read(path);
  if (!file) throw file_error("read", path, errno);
  return file;
}

os::File open_to_write(const Path& path) {
  const std::optional<int> named = descriptor_named(path);
  os::File file = named ? os::File::copy_of(*named) : os::File::to_write(path);
  if (!file) throw file_error("write", path, errno);
  return file;
}

std::string read_file(const Path& path, std::size_t most) {
  constexpr std::size_t least_room = 4096;
  const os::File file = open_to_read(path);
  // The spare room finds the end without growing.
  std::string bytes(std::min(file.size().value_or(0) + least_room, most), 0);
  std::size_t filled = 0;
  while (filled < most) {
    if (filled == bytes.size()) bytes.resize(std::min(2 * filled, most));
    const std::optional<std::size_t> count = file.read(std::span(bytes).subspan(filled));
    if (!count) throw file_error("read", path, errno);
    if (*count == 0) break;
    filled += *count;
  }
  bytes.resize(filled);
  return bytes;
}

std::string portable_text(const Path& path) {
  std::string text = path.string();
  std::ranges::replace(text, static_cast<char>(Path::preferred_separator), '/');
  return text;
}

bool is_stream(const Path& path) { return descriptor_named(path) || os::is_special(path); }

bool same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  if (os::is_special(a) || (is_stream(a) && is_stream(b)))
    return false;  // any number of outputs may go to /dev/null
  return fs::equivalent(a, b, ignored) || os::resolved(a) == os::resolved(b);
}

bool names_gzip(const Path& file) { return ascii_lower(file.extension().string()) == ".gz"; }

std::string format_extension(const Path& file) {
  return ascii_lower((names_gzip(file) ? file.stem() : file).extension().string());
}

Path with_suffix(Path path, std::string_view suffix) {
  path += suffix;
  return path;
}

AtomicFile::AtomicFile(Path target) : shown_(std::move(target)), target_(os::resolved(shown_)) {
  std::error_code ignored;
  if (fs::is_directory(shown_, ignored) || !shown_.has_filename())
    throw file_error("write", shown_, EISDIR);
  if (is_stream(shown_)) file_ = open_to_write(shown_);
  // Runs at the same time get a draft each.
  for (int slot = 0; !file_; ++slot) {
    draft_ = target_.parent_path() / fmt::format(".{}.{}.tmp", target_.filename().string(), slot);
    file_ = os::File::claim_draft(draft_, target_);
    if (!file_ && errno != EBUSY) throw file_error("write", shown_, errno);
  }
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) file_.discard(draft_);
}

void AtomicFile::write(std::string_view bytes) {
  if (!file_.write(bytes)) throw file_error("write", shown_, errno);
}

void AtomicFile::commit() {
  if (draft_.empty()) return;
  if (!file_.publish(draft_, target_)) throw file_error("write", shown_, errno);
  draft_.clear();
  file_ = {};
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
