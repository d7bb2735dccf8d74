#include "process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "vnet/commands/failure.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/notes.hpp"
#include "vnet/core/system/process.hpp"

#include "command_line.hpp"
#include "outcome.hpp"
#include "progress.hpp"

namespace vnet::app {
namespace {

void share_with_neighbours(commands::Caller& caller) {
  const std::size_t neighbours = caller.ranks->neighbours();
  share_machine(neighbours);
  if (caller.ranks->size() == 1 || caller.device.threads > 0) return;
  const std::size_t fair =
      std::max<std::size_t>(std::thread::hardware_concurrency() / neighbours, 1);
  caller.device.threads = fair;
  if (usable_cpus() == 1 && fair > 1)
    caller.notes.notice(
        {Topic::resources},
        fmt::format("each rank may use only one core, of the {} that it could have; mpirun "
                    "--bind-to none frees the others",
                    fair));
}

commands::Caller caller_for(const Invocation& invocation, Ranks& ranks, Console& console,
                            ProgressDisplay& display) {
  return {.device = invocation.device,
          .ranks = &ranks,
          .notes = Notes(std::bind_front(&Console::note, &console)),
          .wants_text = !invocation.json,
          .is_terminal = console.output_is_terminal(),
          .status = std::bind_front(&Console::status, &console),
          .progress = std::bind_front(&ProgressDisplay::draw, &display),
          .epoch_done = std::bind_front(&ProgressDisplay::epoch_done, &display),
          .write_rows = std::bind_front(&Console::write, &console),
          // For a few rows, most of the time would go on page faults for the weights.
          .expect_model = [](std::size_t bytes) { prepare_heap(2 * bytes); },
          .set_stoppable = os::catch_interrupts,
          .wants_stop = [] { return os::interruption() != 0; }};
}

int run_command(std::span<char*> words, std::unique_ptr<Ranks>& ranks) {
  const Invocation invocation = parse_command_line(words);
  if (!invocation.command || (!invocation.uses_ranks && is_a_later_rank())) return 0;
  if (invocation.uses_ranks) ranks = join_ranks();
  if (invocation.memory_limit) lower_memory_limit(static_cast<double>(*invocation.memory_limit));
  Console console(invocation.json, invocation.quiet, ranks->leads());
  ProgressDisplay display(console);
  commands::Caller caller = caller_for(invocation, *ranks, console, display);
  share_with_neighbours(caller);
  if (invocation.has_several_data) {
    caller.notes.notice(
        {Topic::settings},
        "--data is given more than once, and only the last counts; for several files, pass a "
        "pattern in quotes such as --data 'days/*.csv', or a list as data.train");
  }
  int code = 0;
  try {
    code = print_outcome(invocation.command(caller), caller.notes, console);
  } catch (const commands::Interrupted& interrupted) {
    if (!ranks->leads()) return 0;
    // SIGTERM also stands for a signal that only another rank got.
    code = 128 + (os::interruption() != 0 ? os::interruption() : SIGTERM);
    console.failure(code, interrupted);
  }
  if (code != 0 && ranks->size() == 1) os::end_as_interrupted();
  return code;
}

}  // namespace

int run_process(std::span<char*> words) {
  os::prepare_streams();
  // Known before parsing, since a usage error is reported as JSON too.
  const bool json = std::ranges::count(words, std::string_view("--json")) > 0;
  std::unique_ptr<Ranks> ranks = std::make_unique<Ranks>();
  try {
    return run_command(words, ranks);
  } catch (const OutputClosed&) {
    return 0;
  } catch (const std::exception&) {
    const Error error = commands::current_failure();
    const auto code = static_cast<int>(error.failure());
    // Most errors strike all ranks. The leader gets time to report one and to end the others.
    std::this_thread::sleep_for(std::chrono::seconds(std::min<std::size_t>(ranks->rank(), 4)));
    const std::string place = ranks->leads() ? "" : "rank " + std::to_string(ranks->rank());
    Console(json, false).failure(code, error.within(place));
    ranks->abort(code);
    return code;
  }
}

}  // namespace vnet::app
