#include "progress.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cerrno>

#include "vnet/core/scores.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/report/markup.hpp"

#include "outcome.hpp"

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

void Progress::start(const Ensemble& ensemble) {
  ensemble_ = &ensemble;
  at_start_ = ensemble.progress();
  epochs_ = ensemble.epochs();
  clock_ = {};
  next_drawing_ = 0;
  log_all(ensemble.history());  // of a resumed run
}

void Progress::show(std::string_view what, double share, std::string_view remark) {
  if (!console_->shows_live_line() || clock_.seconds() < next_drawing_) return;
  next_drawing_ = clock_.seconds() + seconds_between_drawings;
  console_->live_line(fmt::format("{} {} {}", what, bar(share), remark));
}

void Progress::log_all(std::span<const Epoch> history) {
  if (!log_path_) return;
  const std::optional<int> descriptor = descriptor_named(*log_path_);
  log_.reset(descriptor ? fdopen(dup(*descriptor), "w") : std::fopen(log_path_->c_str(), "we"));
  if (!log_) throw file_error("write", *log_path_, errno);
  for (const Epoch& epoch : history) log(epoch);
}

void Progress::log(const Epoch& epoch) {
  if (!log_ || !log_path_) return;
  const std::string line = compact_json(write_epoch(epoch)) + '\n';
  if (std::fputs(line.c_str(), log_.get()) < 0 || std::fflush(log_.get()) != 0)
    throw file_error("write", *log_path_, errno);
}

std::string Progress::time_left() const {
  const double done = ensemble_->progress().share;
  return clock_text(
      done > at_start_.share ? (1 - done) * clock_.seconds() / (done - at_start_.share) : 0);
}

void Progress::tick(const Ensemble& ensemble) {
  const double now = clock_.seconds();
  if (!console_->shows_live_line() || now < next_drawing_) return;
  next_drawing_ = now + seconds_between_drawings;
  const TrainingProgress progress = ensemble.progress();

  console_->live_line(fmt::format("epoch {}/{} {} loss {}  {}  {} left",
                                  std::min(ensemble.history().size() + 1, epochs_), epochs_,
                                  bar(progress.share), figure(progress.loss),
                                  rate_text((progress.rows - at_start_.rows) / now), time_left()));
}

void Progress::epoch_done(const Epoch& epoch) {
  log(epoch);
  const bool is_live = console_->shows_live_line();
  const bool ends_a_tenth = !is_live && epoch.number % ((epochs_ + 9) / 10) == 0;
  if (clock_.seconds() < next_line_ && epoch.number < epochs_ && !ends_a_tenth) return;
  next_line_ = clock_.seconds() + (is_live ? seconds_between_lines : seconds_between_logged_lines);
  next_drawing_ = 0;
  Scores held_out = epoch.validation;
  // As in the table of scores that follows.
  for (auto& [name, value] : held_out) name = ensemble_->held_out_prefix() + ScoreName(name).base;
  console_->status(fmt::format(
      "epoch {:>{}}/{}  loss {}{}  {}{}\n", epoch.number, std::to_string(epochs_).size(), epochs_,
      figure(epoch.loss), first_scores(held_out), rate_text(ensemble_->rows_per_second()),
      is_live || epoch.number == epochs_ ? "" : "  " + time_left() + " left"));
}

}  // namespace vnet::app
