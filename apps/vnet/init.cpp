

#include "vnet/core/random.hpp"
#include "vnet/fit/training.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
int run_init(const Arguments& arguments, Console& console) {
  Prepared prepared = prepare(training_config(arguments),
                              {fresh_seed(), arguments.device.usable_threads()}, console.notes());
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(prepared.spec);
  files.writes(arguments.output, "--output", FileKind::config);
  files.check();
  console.status(describe_data(prepared));

  arguments.device.check();
  const std::string text = config_text(
      spec_after_trials(std::move(prepared), arguments.device, console.notes()), arguments.output);
  if (arguments.output) write_file(*arguments.output, text);
  if (!arguments.output || arguments.json) console.result(text);
  return 0;
}

}  // namespace vnet::app
