

#include "vnet/core/random.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
int run_init(const Arguments& arguments, Console& console) {
  Plan plan = make_plan(training_config(arguments), fresh_seed(), arguments.device.usable_threads(),
                        console.notes());
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(plan.spec);
  files.writes(arguments.output, "--output");
  files.check();
  console.status(describe_data(plan));

  arguments.device.check();
  hold_trials(plan, arguments.device, console.notes());
  const std::string text = config_text(plan.spec, arguments.output);
  if (arguments.output) write_file(*arguments.output, text);
  if (!arguments.output || arguments.json) console.result(text);
  return 0;
}

}  // namespace vnet::app
