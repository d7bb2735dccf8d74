#include <io.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <string>
#include <system_error>
#include <vector>

#include "vnet/core/system/file.hpp"

namespace vnet::os {
namespace {

constexpr std::size_t most_at_once = std::size_t{1} << 30;
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

DWORD length_of(std::size_t bytes) { return static_cast<DWORD>(std::min(bytes, most_at_once)); }

int cause_of(DWORD error) {
  switch (error) {
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
      return EPIPE;
    case ERROR_SHARING_VIOLATION:
    case ERROR_DELETE_PENDING:
      return EBUSY;
    case ERROR_INVALID_NAME:
    case ERROR_PATH_NOT_FOUND:
      return ENOENT;
    default:
      const auto known = std::system_category().default_error_condition(static_cast<int>(error));
      return known.category() == std::generic_category() ? known.value() : EIO;
  }
}

bool succeeded(bool result) {
  if (!result) errno = cause_of(GetLastError());
  return result;
}

// `fill` is one of the many calls that write a name into a buffer and return its length.
template <class Fill>
std::wstring name_from(const Fill& fill) {
  std::wstring name(UNICODE_STRING_MAX_CHARS, 0);
  return name.substr(0, fill(name.data(), UNICODE_STRING_MAX_CHARS));
}

// Absolute, and with the prefix that lifts the limit of 260 characters. Devices start with \\.\ .
std::wstring full_name(const Path& path) {
  const std::wstring name = name_from([&](wchar_t* buffer, DWORD size) {
    return GetFullPathNameW(path == "/dev/null" ? L"NUL" : path.c_str(), size, buffer, nullptr);
  });
  if (name.starts_with(LR"(\\.\)") || name.starts_with(LR"(\\?\)")) return name;
  return name.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + name.substr(1) : LR"(\\?\)" + name;
}

std::intptr_t open_handle(const Path& path, DWORD access, DWORD sharing, DWORD creation,
                          DWORD flags = 0) {
  const std::wstring name = full_name(path);
  const HANDLE handle =
      CreateFileW(name.c_str(), access, sharing, nullptr, creation, flags, nullptr);
  if (!succeeded(handle != INVALID_HANDLE_VALUE) && errno == EACCES) {
    const DWORD attributes = GetFileAttributesW(name.c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
      errno = EISDIR;
  }
  return reinterpret_cast<std::intptr_t>(handle);
}

// `move` is ReadFile or WriteFile.
template <class Move, class Byte>
bool transfer(const Move& move, HANDLE file, std::span<Byte> bytes, std::size_t offset) {
  for (DWORD moved = 0; !bytes.empty(); bytes = bytes.subspan(moved), offset += moved) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    if (!succeeded(move(file, bytes.data(), length_of(bytes.size()), &moved, &place))) return false;
  }
  return true;
}

// A console takes UTF-16, whatever its code page is.
bool write_to_console(HANDLE console, std::string_view text) {
  const auto length = static_cast<int>(length_of(text.size()));
  std::wstring wide(length, 0);
  const DWORD count = MultiByteToWideChar(CP_UTF8, 0, text.data(), length, wide.data(), length);
  return succeeded(WriteConsoleW(console, wide.data(), count, nullptr, nullptr));
}

void copy_permissions(const std::wstring& from, const std::wstring& to) {
  DWORD size = 0;
  GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> rights(size);
  if (GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, rights.data(), size, &size))
    SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, rights.data());
}

// Only the newer call replaces a file that is open, and only NTFS has it.
bool rename_to(HANDLE file, const std::wstring& name) {
  constexpr DWORD replace_even_if_open =
      3;  // FILE_RENAME_FLAG_REPLACE_IF_EXISTS and POSIX_SEMANTICS
  std::vector<std::byte> buffer(sizeof(FILE_RENAME_INFO) + name.size() * sizeof(wchar_t));
  auto* const request = reinterpret_cast<FILE_RENAME_INFO*>(buffer.data());
  request->Flags = replace_even_if_open;
  request->FileNameLength = length_of(name.copy(request->FileName, name.size()) * sizeof(wchar_t));
  const DWORD size = length_of(buffer.size());
  if (SetFileInformationByHandle(file, FileRenameInfoEx, request, size)) return true;
  request->ReplaceIfExists = TRUE;
  return succeeded(SetFileInformationByHandle(file, FileRenameInfo, request, size));
}

}  // namespace

File::~File() {
  if (*this) CloseHandle(native(handle_));
}

File File::to_read(const Path& path) {
  if (path == "/dev/stdin") return copy_of(standard_input);
  return File(open_handle(path, GENERIC_READ, share_all, OPEN_EXISTING));
}

File File::to_write(const Path& path) {
  return File(open_handle(path, GENERIC_WRITE, share_all,
                          is_special(path) ? OPEN_EXISTING : CREATE_ALWAYS));
}

// No shell of Windows passes on other descriptors, and asking for one would end the process.
File File::copy_of(int descriptor) {
  const std::intptr_t handle = descriptor <= standard_error ? _get_osfhandle(descriptor) : none;
  HANDLE copy = nullptr;
  if (handle > 0 && DuplicateHandle(GetCurrentProcess(), native(handle), GetCurrentProcess(), &copy,
                                    0, FALSE, DUPLICATE_SAME_ACCESS))
    return File(reinterpret_cast<std::intptr_t>(copy));
  errno = EBADF;
  return {};
}

File File::temporary_in(const Path& folder) {
  std::random_device entropy;
  const std::string name = "vnet-" + std::to_string(std::uint64_t{entropy()} << 32 | entropy());
  return File(open_handle(folder / name, GENERIC_READ | GENERIC_WRITE, 0, CREATE_NEW,
                          FILE_FLAG_DELETE_ON_CLOSE));
}

// The claim is that no one else may open it for writing. A draft that is there already is never
// written to, since it may be a link. That of a killed run can be removed.
File File::claim_draft(const Path& draft, const Path& target) {
  const std::wstring name = full_name(draft);
  DeleteFileW(name.c_str());
  File file(open_handle(draft, GENERIC_WRITE | DELETE, FILE_SHARE_READ, CREATE_NEW));
  if (file) {
    copy_permissions(full_name(target), name);
  } else if (errno == EEXIST || GetFileAttributesW(name.c_str()) != INVALID_FILE_ATTRIBUTES) {
    errno = EBUSY;
  }
  return file;
}

std::optional<std::size_t> File::size() const {
  LARGE_INTEGER bytes{};
  if (GetFileType(native(handle_)) != FILE_TYPE_DISK || !GetFileSizeEx(native(handle_), &bytes))
    return std::nullopt;
  return bytes.QuadPart;
}

std::optional<std::size_t> File::terminal_width() const {
  if (DWORD mode = 0; !GetConsoleMode(native(handle_), &mode)) return std::nullopt;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  GetConsoleScreenBufferInfo(native(handle_), &screen);
  return screen.dwSize.X;
}

std::optional<std::size_t> File::read(std::span<char> into) const {
  DWORD count = 0;
  const bool got =
      succeeded(ReadFile(native(handle_), into.data(), length_of(into.size()), &count, nullptr));
  if (!got && errno != EPIPE) return std::nullopt;
  return count;
}

// A pipe cannot be waited for, only looked at. A console gives a line at a time.
bool File::is_ready(std::chrono::milliseconds wait) const {
  if (GetFileType(native(handle_)) != FILE_TYPE_PIPE) return !terminal_width();
  for (const auto end = std::chrono::steady_clock::now() + wait;; Sleep(1)) {
    DWORD waiting = 0;
    if (!PeekNamedPipe(native(handle_), nullptr, 0, nullptr, &waiting, nullptr) || waiting > 0)
      return true;
    if (std::chrono::steady_clock::now() >= end) return false;
  }
}

bool File::write(std::string_view bytes) const {
  if (!bytes.empty() && terminal_width()) return write_to_console(native(handle_), bytes);
  const auto append = [](HANDLE file, const char* data, DWORD count, DWORD* moved, OVERLAPPED*) {
    return WriteFile(file, data, count, moved, nullptr);
  };
  return transfer(append, native(handle_), std::span(bytes), 0);
}

bool File::read_at(std::size_t offset, std::span<std::byte> into) const {
  return transfer(ReadFile, native(handle_), into, offset);
}

bool File::write_at(std::size_t offset, std::span<const std::byte> bytes) const {
  return transfer(WriteFile, native(handle_), bytes, offset);
}

// Windows reads ahead by itself, and takes no advice.
void File::prefetch(std::size_t /*offset*/, std::size_t /*bytes*/) const {}

// Virus scanners and indexers hold a file for a moment, and none can be replaced while they do.
bool File::publish(const Path& /*draft*/, const Path& target) const {
  constexpr int tries = 40;
  constexpr DWORD pause_ms = 50;
  if (!succeeded(FlushFileBuffers(native(handle_)))) return false;
  for (int tried = 1; !rename_to(native(handle_), full_name(target)); ++tried) {
    if (tried == tries || (errno != EACCES && errno != EBUSY)) return false;
    Sleep(pause_ms);
  }
  FlushFileBuffers(native(handle_));
  return true;
}

void File::discard(const Path& /*draft*/) const {
  FILE_DISPOSITION_INFO removal{TRUE};
  SetFileInformationByHandle(native(handle_), FileDispositionInfo, &removal, sizeof removal);
}

Path resolved(const Path& path) {
  const auto final_name = [](HANDLE file) {
    return name_from([&](wchar_t* buffer, DWORD size) {
      return GetFinalPathNameByHandleW(file, buffer, size, 0);
    });
  };
  if (path == "/dev/stdin") {
    const std::wstring name = final_name(GetStdHandle(STD_INPUT_HANDLE));
    return name.empty() ? path : Path(name);
  }
  const Path full = full_name(path);
  if (is_special(path)) return full;  // opening a pipe would use it up
  const HANDLE file =
      native(open_handle(path, 0, share_all, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
  if (file == INVALID_HANDLE_VALUE) return full;
  const std::wstring name = final_name(file);
  CloseHandle(file);
  return name.empty() ? full : Path(name);
}

bool is_special(const Path& path) {
  if (path == "/dev/stdin") return !File::copy_of(standard_input).size();
  return full_name(path).starts_with(LR"(\\.\)");
}

Path scratch_folder() {
  const wchar_t* const chosen = _wgetenv(L"TMPDIR");
  if (chosen != nullptr && *chosen != 0) return chosen;
  return name_from([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); });
}

}  // namespace vnet::os
