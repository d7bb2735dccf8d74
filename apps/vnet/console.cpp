#include "console.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <tuple>

#include "vnet/core/files.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/spec/json.hpp"

namespace vnet::app {

Console::Console(bool json, bool quiet, bool heard)
    : heard_(heard),
      json_(json),
      quiet_(quiet),
      output_is_terminal_(output_.terminal_width().has_value()),
      error_is_terminal_(error_.terminal_width() && environment_variable("TERM") != "dumb"),
      colours_allowed_(environment_variable("NO_COLOR").empty() &&
                       environment_variable("TERM") != "dumb") {}

Console::~Console() { to_error_stream(""); }

void Console::to_error_stream(std::string_view text) {
  if (!heard_) return;
  const std::scoped_lock lock(mutex_);
  constexpr std::string_view erase_line = "\r\x1b[K";
  if (has_live_line_) std::ignore = error_.write(erase_line);
  has_live_line_ = false;
  std::ignore = error_.write(text);
}

void Console::write(std::string_view bytes) {
  to_error_stream("");
  if (!heard_ || output_.write(bytes)) return;
  if (errno == EPIPE) throw OutputClosed();
  throw file_error("write", "standard output", errno);
}

void Console::result(std::string_view text) {
  try {
    write(text);
  } catch (const OutputClosed&) {
    return;
  }
}

void Console::note(Notes::Level level, std::string_view text) {
  if (level == Notes::Level::warning) alert("warning", Colour::yellow, text);
  if (level == Notes::Level::notice && !quiet_) alert("note", Colour::cyan, text);
}

void Console::status(std::string_view text) {
  if (!quiet_) to_error_stream(text);
}

void Console::live_line(std::string_view text) {
  // A line that wraps could not be erased.
  const std::size_t width = error_.terminal_width().value_or(0);
  const std::scoped_lock lock(mutex_);
  to_error_stream(shortened(text, (width > 1 ? width : 80) - 1));
  has_live_line_ = true;
}

void Console::alert(std::string_view label, Colour colour, std::string_view text) {
  to_error_stream(fmt::format(
      "{} {}\n", paint(std::string(label) + ':', colour, error_is_terminal_), printable(text)));
}

void Console::failure(int code, const Error& error) {
  Json json{{"code", code}, {"message", error.what()}, {"hint", error.hint()}};
  for (const Error& one : error.parts()) {
    alert("error", Colour::red, one.what());
    if (!one.hint().empty()) alert("  hint", Colour::cyan, one.hint());
    if (error.parts().size() > 1)
      json["errors"].push_back({{"message", one.what()}, {"hint", one.hint()}});
  }
  if (json_) std::ignore = output_.write(compact_json({{"error", json}}) + '\n');
}

std::string Console::paint(std::string_view text, Colour colour, bool terminal) const {
  return colours_allowed_ && terminal
             ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(colour), text)
             : std::string(text);
}

std::string Console::paint_result(std::string_view text, Colour colour) const {
  return paint(text, colour, output_is_terminal_);
}

}  // namespace vnet::app
