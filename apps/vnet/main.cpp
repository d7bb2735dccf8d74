// The process: its ranks and limits, and how every failure becomes a message and an exit code.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <new>
#include <span>
#include <system_error>
#include <thread>

#include "vnet/core/files.hpp"
#include "vnet/core/machine.hpp"

#include "command_line.hpp"

namespace vnet::app {
namespace {

int run_command(std::span<char*> words, Ranks& ranks) {
  Arguments arguments;
  arguments.ranks = &ranks;
  const Command command = parse_command_line(words, arguments);
  const bool is_shared = command == run_train || command == run_cv || command == run_tune;
  if (command == nullptr || (!is_shared && !ranks.leads())) return 0;
  if (arguments.memory_limit) lower_memory_limit(static_cast<double>(*arguments.memory_limit));
  if (arguments.device.threads == 0 && ranks.neighbours() > 1)
    arguments.device.threads =
        std::max<std::size_t>(std::thread::hardware_concurrency() / ranks.neighbours(), 1);
  Console console(arguments.json, arguments.quiet, ranks.leads());
  return command(arguments, console);
}

int run(std::span<char*> words) {
  // A closed pipe and a full quota come back from `write` as errors, and are handled there.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
  // Known before parsing, since a usage error is reported as JSON too.
  const bool json = std::ranges::count(words, std::string_view("--json")) > 0;
  std::unique_ptr<Ranks> ranks = std::make_unique<Ranks>();
  const auto fail = [&](const Error& error) {
    const auto code = static_cast<int>(error.failure());
    // Most errors strike all ranks. The leader gets time to report one and to end the others.
    std::this_thread::sleep_for(std::chrono::seconds(std::min<std::size_t>(ranks->rank(), 4)));
    const std::string place = ranks->leads() ? "" : "rank " + std::to_string(ranks->rank());
    Console(json, false).failure(code, error.within(place).what(), error.hint());
    ranks->abort(code);
    return code;
  };
  constexpr const char* use_less = "use fewer rows, smaller layers or batches, or fewer --threads";
  try {
    ranks = join_ranks();
    return run_command(words, *ranks);
  } catch (const Error& error) {
    return fail(error);
  } catch (const OutputClosed&) {
    return 0;
  } catch (const std::bad_alloc&) {
    return fail({Failure::resources, "there is not enough memory", use_less});
  } catch (const std::filesystem::filesystem_error& error) {
    // All other calls take an error code, so this one was making a path absolute.
    return fail({Failure::file,
                 "cannot use the working directory: " + ascii_lower(error.code().message()),
                 "change to a folder that exists"});
  } catch (const std::system_error& error) {
    return fail(
        {Failure::resources, std::string("cannot start a thread: ") + error.what(), use_less});
  }
}

}  // namespace
}  // namespace vnet::app

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception is a bug, best left to abort
int main(int argc, char** argv) { return vnet::app::run({argv, static_cast<std::size_t>(argc)}); }
