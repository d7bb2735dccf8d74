#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vnet/core/files.hpp"
#include "vnet/data/io/gunzip.hpp"

namespace vnet {

class Gunzip;

/// The bytes of a file or, for "-", of standard input; unpacked if they start as gzip does.
class ByteSource {
 public:
  /// Fills a buffer as far as it can for now, and returns how far. 0 is the end.
  using Fetch = std::function<std::size_t(std::span<char>)>;
  /// Starts a stream from its beginning.
  using Open = std::function<Fetch()>;

  explicit ByteSource(const Path& path);
  /// Bytes that are no file of their own. With a size, `open` may be called again.
  ByteSource(std::string name, std::optional<std::size_t> size, Open open);
  ByteSource(ByteSource&& other) noexcept;
  ByteSource& operator=(ByteSource&& other) noexcept;
  ~ByteSource();

  /// For messages.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Of the file as stored; absent for a pipe.
  [[nodiscard]] std::optional<std::size_t> stored_size() const { return stored_size_; }
  [[nodiscard]] bool compressed() const { return gunzip_ != nullptr; }
  /// Whether its bytes lie in a file just as they are, so that a library can open that.
  [[nodiscard]] bool is_plain_file() const { return file_ && can_restart() && !compressed(); }
  [[nodiscard]] bool can_restart() const { return stored_size_ && path_ != "-"; }
  /// The same bytes from their beginning.
  [[nodiscard]] ByteSource restarted() const;

  /// How much of the stored file has been read.
  [[nodiscard]] std::size_t stored_offset() const;

  /// The first bytes, which `read` will still deliver.
  [[nodiscard]] std::string_view start() const { return start_; }
  /// Fills `into`, unless the data ends first. Returns how much it filled.
  std::size_t read(std::span<char> into);

  /// From now on `read` returns early when a pipe has nothing more for the moment.
  void follow_pauses() { follows_pauses_ = file_ && !stored_size_ && !gunzip_; }
  /// Whether that is why the last `read` did not fill its buffer.
  [[nodiscard]] bool is_paused() const { return is_paused_; }

 private:
  void read_start();
  [[nodiscard]] bool pauses_after(std::string_view bytes) const;
  std::size_t fetch(std::span<char> into);
  std::size_t read_stream(std::span<char> into);

  std::string name_;
  Path path_;
  std::optional<std::size_t> stored_size_;
  os::File file_;
  Open open_;
  Fetch stream_;  // if there is no file
  std::size_t fetched_ = 0;
  std::unique_ptr<Gunzip> gunzip_;
  std::string start_;
  std::size_t start_delivered_ = 0;
  bool follows_pauses_ = false;
  bool is_paused_ = false;
};

/// Refuses a format that vnet does not read, saying what it is.
void refuse_foreign_format(const ByteSource& source);

}  // namespace vnet
