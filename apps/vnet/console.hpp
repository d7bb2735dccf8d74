#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>

#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/core/system/file.hpp"

namespace vnet::app {

/// Whoever read standard output has gone, as `head` does.
struct OutputClosed : std::exception {};

enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33, cyan = 36 };

/// Results go to standard output, and everything else to standard error.
class Console {
 public:
  /// Unless it is `heard`, it prints nothing at all.
  Console(bool json, bool quiet, bool heard = true);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// Throws OutputClosed, or an Error if the disk is full.
  void write(std::string_view bytes);
  /// Ignores a reader that has gone, since the exit code still matters.
  void result(std::string_view text);

  void note(Notes::Level level, std::string_view text);
  /// Shows a summary or a line of progress, unless the run is quiet.
  void status(std::string_view text);
  [[nodiscard]] bool shows_live_line() const { return !quiet_ && error_is_terminal_; }
  /// Replaces the line that was last shown this way.
  void live_line(std::string_view text);
  void failure(int code, const Error& error);
  /// Is shown even when the run is quiet.
  void alert(std::string_view label, Colour colour, std::string_view text);

  [[nodiscard]] bool output_is_terminal() const { return output_is_terminal_; }
  [[nodiscard]] std::string paint_result(std::string_view text, Colour colour) const;

 private:
  void to_error_stream(std::string_view text);
  [[nodiscard]] std::string paint(std::string_view text, Colour colour, bool terminal) const;

  os::File output_ = os::File::copy_of(os::standard_output);
  os::File error_ = os::File::copy_of(os::standard_error);
  bool heard_;
  bool json_;
  bool quiet_;
  bool output_is_terminal_;
  bool error_is_terminal_;
  bool colours_allowed_;
  std::recursive_mutex mutex_;  // One thread may write rows while another shows the progress.
  bool has_live_line_ = false;
};

}  // namespace vnet::app
