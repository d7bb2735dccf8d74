#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "vnet/core/error.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/report/score_grid.hpp"
#include "vnet/spec/json.hpp"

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

  /// Prints notices and warnings as they come.
  [[nodiscard]] Notes& notes() { return notes_; }

  /// Throws OutputClosed, or an Error if the disk is full.
  void write(std::string_view bytes);
  /// For a command whose exit code matters more than whether anyone reads on.
  void result(std::string_view text);
  /// With the findings added.
  void result_json(Json object);

  /// Summaries and progress, unless the run is quiet.
  void status(std::string_view text);
  [[nodiscard]] bool shows_live_line() const { return !quiet_ && error_is_terminal_; }
  /// Replaces the line that was last shown this way.
  void live_line(std::string_view text);
  void failure(int code, std::string_view message, std::string_view hint);
  /// Shown even when quiet.
  void alert(std::string_view label, Colour colour, std::string_view text);

  [[nodiscard]] bool output_is_terminal() const { return output_is_terminal_; }
  [[nodiscard]] std::string paint_result(std::string_view text, Colour colour) const;

 private:
  void to_error_stream(std::string_view text);
  [[nodiscard]] std::string paint(std::string_view text, Colour colour, bool terminal) const;

  bool heard_;
  bool json_;
  bool quiet_;
  bool output_is_terminal_;
  bool error_is_terminal_;
  bool colours_allowed_;
  bool has_live_line_ = false;
  Notes notes_;
};

/// Aligned and indented: the first `text_columns` to the left, the others to the right.
[[nodiscard]] std::string aligned(const Grid& rows, std::size_t text_columns = 1);

}  // namespace vnet::app
