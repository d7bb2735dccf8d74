#include "progress.hpp"

#include <fmt/format.h>

#include "vnet/report/score_grid.hpp"

namespace vnet::app {
namespace {

constexpr double seconds_between_drawings = 0.1;
// On a terminal, faster epochs would scroll the summary away.
constexpr double seconds_between_lines = 0.25;
constexpr double seconds_between_logged_lines = 1;
// In a log, work without epochs gets a line after so long.
constexpr double seconds_of_silence = 3;
// Shorter work needs no bar, and its first moments say little about its length.
constexpr double seconds_before_a_guess = 0.2;

std::string bar(double share) {
  constexpr int cells = 20;
  std::string text;
  for (int cell = 0; cell < cells; ++cell) text += cell < share * cells ? "█" : "░";
  return text;
}

std::string rate_text(double rate) {
  return rate >= 1e6   ? fmt::format("{:.1f}M rows/s", rate / 1e6)
         : rate >= 1e3 ? fmt::format("{:.0f}k rows/s", rate / 1e3)
                       : fmt::format("{:.0f} rows/s", rate);
}

std::string clock_text(double seconds) {
  const auto whole = static_cast<long>(std::min(seconds + 0.5, 1e9));
  return whole >= 3600 ? fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
                       : fmt::format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

void ProgressDisplay::draw(const commands::Progress& progress) {
  const double now = clock_.seconds();
  // A phase may come again, as a file is read twice or further trials follow.
  constexpr double rounding = 0.05;
  if (progress.phase != start_.phase || progress.share < last_share_ - rounding)
    start_ = {std::string(progress.phase), progress.share, now};
  last_share_ = progress.share;
  const bool is_live = console_->shows_live_line();
  const double spent = now - start_.seconds;
  const double gained = progress.share - start_.share;
  const bool has_epochs = progress.epochs > 0;  // Training tells the time left itself.
  if (now < next_drawing_ || (!has_epochs && (spent < seconds_before_a_guess || gained <= 0)))
    return;
  if (!is_live && now - last_line_ < seconds_of_silence) return;
  next_drawing_ = now + seconds_between_drawings;

  const std::string line = fmt::format(
      "{} {}{}{}  {} left",
      has_epochs ? fmt::format("epoch {}/{}", progress.epoch, progress.epochs) : start_.phase,
      is_live ? bar(progress.share) : fmt::format(" {:.0f}%", 100 * progress.share),
      first_scores(progress.scores), has_epochs ? "  " + rate_text(progress.rows_per_second) : "",
      clock_text(has_epochs ? progress.seconds_left
                            : std::max(1 - progress.share, 0.0) * spent / gained));
  if (is_live) return console_->live_line(line);
  console_->status(line + '\n');
  last_line_ = now;
}

void ProgressDisplay::epoch_done(const commands::Progress& progress) {
  const bool is_live = console_->shows_live_line();
  const bool is_last = progress.epoch == progress.epochs;
  const bool ends_a_tenth = !is_live && progress.epoch % ((progress.epochs + 9) / 10) == 0;
  if (clock_.seconds() < next_line_ && !is_last && !ends_a_tenth) return;
  next_line_ = clock_.seconds() + (is_live ? seconds_between_lines : seconds_between_logged_lines);
  next_drawing_ = 0;
  last_line_ = clock_.seconds();
  console_->status(fmt::format(
      "epoch {:>{}}/{}{}  {}{}\n", progress.epoch, std::to_string(progress.epochs).size(),
      progress.epochs, first_scores(progress.scores, 3), rate_text(progress.rows_per_second),
      is_live || is_last ? "" : "  " + clock_text(progress.seconds_left) + " left"));
}

}  // namespace vnet::app
