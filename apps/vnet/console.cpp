#include "console.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "vnet/core/files.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"

namespace vnet::app {
namespace {

bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

bool put(std::FILE* stream, std::string_view bytes) {
  return bytes.empty() || (std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() &&
                           std::fflush(stream) == 0);
}

}  // namespace

Console::Console(bool json, bool quiet, bool heard)
    : heard_(heard),
      json_(json),
      quiet_(quiet),
      output_is_terminal_(is_terminal(STDOUT_FILENO)),
      error_is_terminal_(is_terminal(STDERR_FILENO) && environment_variable("TERM") != "dumb"),
      colours_allowed_(environment_variable("NO_COLOR").empty() &&
                       environment_variable("TERM") != "dumb"),
      notes_([this](Notes::Level level, const std::string& text) {
        if (level == Notes::Level::warning) alert("warning", Colour::yellow, text);
        if (level == Notes::Level::notice && !quiet_) alert("note", Colour::cyan, text);
      }) {}

Console::~Console() { to_error_stream(""); }

void Console::to_error_stream(std::string_view text) {
  if (!heard_) return;
  constexpr std::string_view erase_line = "\r\x1b[K";
  if (has_live_line_) put(stderr, erase_line);
  has_live_line_ = false;
  put(stderr, text);
}

void Console::write(std::string_view bytes) {
  to_error_stream("");
  if (!heard_ || put(stdout, bytes)) return;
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

void Console::result_json(Json object) {
  object["notices"] = notes_.notices();
  object["warnings"] = notes_.warnings();
  object["findings"] = Json::array();
  for (const Notes::Finding& finding : notes_.all()) {
    Json& entry = object["findings"].emplace_back(
        Json{{"kind", topic_names(finding.about.topic)},
             {"level", finding.level == Notes::Level::warning ? "warning" : "notice"}});
    if (!finding.about.column.empty()) entry["column"] = finding.about.column;
    entry["message"] = finding.text;
  }
  result(
      object.dump(-1, ' ', /*ensure_ascii=*/output_is_terminal_, Json::error_handler_t::replace) +
      '\n');
}

void Console::status(std::string_view text) {
  if (!quiet_) to_error_stream(text);
}

void Console::live_line(std::string_view text) {
  // A line that wraps could not be erased.
  winsize size{};
  const std::size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
  to_error_stream(shortened(text, columns - 1));
  has_live_line_ = true;
}

void Console::alert(std::string_view label, Colour colour, std::string_view text) {
  to_error_stream(fmt::format(
      "{} {}\n", paint(std::string(label) + ':', colour, error_is_terminal_), printable(text)));
}

void Console::failure(int code, std::string_view message, std::string_view hint) {
  alert("error", Colour::red, message);
  if (!hint.empty()) alert("  hint", Colour::cyan, hint);
  if (json_)
    put(stdout,
        compact_json({{"error", {{"code", code}, {"message", message}, {"hint", hint}}}}) + '\n');
}

std::string Console::paint(std::string_view text, Colour colour, bool terminal) const {
  return colours_allowed_ && terminal
             ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(colour), text)
             : std::string(text);
}

std::string Console::paint_result(std::string_view text, Colour colour) const {
  return paint(text, colour, output_is_terminal_);
}

std::string aligned(const Grid& rows, std::size_t text_columns) {
  Grid shown = rows;
  std::vector<std::size_t> widths;
  for (auto& cells : shown) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = printable(cells[i]);
      widths[i] = std::max(widths[i], display_width(cells[i]));
    }
  }
  std::string text;
  for (const auto& cells : shown) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - display_width(cells[i]), ' ');
      text.append("  ").append(i < text_columns ? cells[i] + padding : padding + cells[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace vnet::app
