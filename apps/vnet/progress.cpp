#include "progress.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>

#include "vnet/model/checkpoint.hpp"
#include "vnet/report/markup.hpp"

namespace vnet::app {
namespace {

constexpr double seconds_between_drawings = 0.1;
// On a terminal, faster epochs would scroll the summary away.
constexpr double seconds_between_lines = 0.25;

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

void Progress::start(const Loop& loop) {
  epochs_ = loop.length().epochs;
  first_step_ = loop.state().step;
  clock_ = {};
  if (!log_path_) return;
  log_.reset(std::fopen(log_path_->c_str(), "we"));
  if (!log_) throw file_error("write", *log_path_, errno);
  for (const Epoch& epoch : loop.state().history) log(epoch);  // of a resumed run
}

void Progress::log(const Epoch& epoch) {
  if (!log_ || !log_path_) return;
  const std::string line = compact_json(write_epoch(epoch)) + '\n';
  if (std::fputs(line.c_str(), log_.get()) < 0 || std::fflush(log_.get()) != 0)
    throw file_error("write", *log_path_, errno);
}

void Progress::tick(const Loop& loop) {
  const double now = clock_.seconds();
  if (!console_->shows_live_line() || now < next_drawing_) return;
  next_drawing_ = now + seconds_between_drawings;
  const auto per_epoch = static_cast<double>(loop.length().steps_per_epoch);
  const auto done = static_cast<double>(loop.state().step) / per_epoch;
  const double epochs_per_second =
      static_cast<double>(loop.state().step - first_step_) / per_epoch / now;
  const auto total = static_cast<double>(epochs_);
  console_->live_line(fmt::format("epoch {}/{} {} loss {}  {}  {} left",
                                  std::min(loop.state().history.size() + 1, epochs_), epochs_,
                                  bar(done / total), figure(loop.running_loss()),
                                  rate_text(epochs_per_second * static_cast<double>(rows_)),
                                  clock_text((total - done) / epochs_per_second)));
}

void Progress::epoch_done(const Epoch& epoch) {
  log(epoch);
  if (console_->shows_live_line() && clock_.seconds() < next_line_ && epoch.number < epochs_)
    return;
  next_line_ = clock_.seconds() + seconds_between_lines;
  next_drawing_ = 0;
  std::string line = fmt::format("epoch {:>{}}/{}  loss {}", epoch.number,
                                 std::to_string(epochs_).size(), epochs_, figure(epoch.loss));
  constexpr std::size_t most_scores = 2;  // the loss and the first metric; --log has them all
  for (const auto& [name, value] :
       std::span(epoch.validation).first(std::min(epoch.validation.size(), most_scores))) {
    line += fmt::format("  {} {}", name, figure(value));
  }
  console_->status(
      fmt::format("{}  {}\n", line, rate_text(static_cast<double>(rows_) / epoch.seconds)));
}

}  // namespace vnet::app
