#include "process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <new>
#include <span>
#include <system_error>
#include <thread>

#include "vnet/core/files.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/notes.hpp"

#include "command_line.hpp"
#include "interrupts.hpp"

namespace vnet::app {
namespace {

void share_with_neighbours(Arguments& arguments, Notes& notes) {
  const std::size_t neighbours = arguments.ranks->neighbours();
  share_machine(neighbours);
  if (arguments.ranks->size() == 1 || arguments.device.threads > 0) return;
  const std::size_t fair =
      std::max<std::size_t>(std::thread::hardware_concurrency() / neighbours, 1);
  arguments.device.threads = fair;
  if (usable_cpus() == 1 && fair > 1)
    notes.notice(
        {Topic::resources},
        fmt::format("each rank may use only one core, of the {} that it could have; mpirun "
                    "--bind-to none frees the others",
                    fair));
}

int run_command(std::span<char*> words, std::unique_ptr<Ranks>& ranks) {
  Arguments arguments;
  const Command command = parse_command_line(words, arguments);
  const bool is_shared = command == run_train || command == run_cv || command == run_tune;
  if (command == nullptr || (!is_shared && is_a_later_rank())) return 0;
  if (is_shared) ranks = join_ranks();
  arguments.ranks = ranks.get();
  if (arguments.memory_limit) lower_memory_limit(static_cast<double>(*arguments.memory_limit));
  Console console(arguments.json, arguments.quiet, ranks->leads());
  share_with_neighbours(arguments, console.notes());
  if (arguments.has_several_data) {
    console.notes().notice(
        {Topic::settings},
        "--data is given more than once, and only the last counts; for several files, pass a "
        "pattern in quotes such as --data 'days/*.csv', or a list as data.train");
  }
  const int code = command(arguments, console);
  if (code != 0 && ranks->size() == 1) end_as_interrupted();
  return code;
}

}  // namespace

int run_process(std::span<char*> words) {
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
    return run_command(words, ranks);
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

}  // namespace vnet::app
