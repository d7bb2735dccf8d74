#include "progress.hpp"

#include <fmt/format.h>

#include "vnet/report/score_grid.hpp"

namespace vnet::app {
namespace {

constexpr double seconds_between_drawings = 0.1;
// On a terminal, faster epochs would scroll the summary away.
constexpr double seconds_between_lines = 0.25;
constexpr double seconds_between_logged_lines = 1;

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
  if (!console_->shows_live_line() || clock_.seconds() < next_drawing_) return;
  next_drawing_ = clock_.seconds() + seconds_between_drawings;
  const std::string figures = bar(progress.share) + first_scores(progress.scores);
  console_->live_line(
      progress.epochs == 0
          ? fmt::format("{} {}", progress.phase, figures)
          : fmt::format("epoch {}/{} {}  {}  {} left", progress.epoch, progress.epochs, figures,
                        rate_text(progress.rows_per_second), clock_text(progress.seconds_left)));
}

void ProgressDisplay::epoch_done(const commands::Progress& progress) {
  const bool is_live = console_->shows_live_line();
  const bool is_last = progress.epoch == progress.epochs;
  const bool ends_a_tenth = !is_live && progress.epoch % ((progress.epochs + 9) / 10) == 0;
  if (clock_.seconds() < next_line_ && !is_last && !ends_a_tenth) return;
  next_line_ = clock_.seconds() + (is_live ? seconds_between_lines : seconds_between_logged_lines);
  next_drawing_ = 0;
  console_->status(fmt::format(
      "epoch {:>{}}/{}{}  {}{}\n", progress.epoch, std::to_string(progress.epochs).size(),
      progress.epochs, first_scores(progress.scores, 3), rate_text(progress.rows_per_second),
      is_live || is_last ? "" : "  " + clock_text(progress.seconds_left) + " left"));
}

}  // namespace vnet::app
