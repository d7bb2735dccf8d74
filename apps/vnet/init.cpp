#include <nlohmann/json.hpp>

#include "vnet/core/random.hpp"
#include "vnet/spec/write_spec.hpp"

#include "commands.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {
namespace {

// A config's paths count from its own folder. Where that is unknown, only absolute ones are right.
void anchor_paths(Spec& spec, const std::optional<Path>& config) {
  const auto anchor = [&](Path& path) {
    if (path.empty() || path == "-") return;
    path = std::filesystem::absolute(path).lexically_normal();
    if (config)
      path = std::filesystem::proximate(path, std::filesystem::absolute(*config).parent_path());
  };
  for (auto* source : {&spec.data.train, &spec.data.validation.source, &spec.data.test.source}) {
    if (!*source) continue;
    anchor((*source)->file);
    anchor((*source)->labels);
  }
  if (spec.init_from) anchor(*spec.init_from);
  if (spec.output) anchor(*spec.output);
}

}  // namespace

int run_init(const Arguments& arguments, Console& console) {
  Plan plan = make_plan(training_config(arguments), fresh_seed(), arguments.device.usable_threads(),
                        console.notes());
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(plan.spec);
  files.writes(arguments.output, "--output");
  files.check();
  console.status(describe_data(plan));

  anchor_paths(plan.spec, arguments.output);
  const std::string text = readable_json(write_spec(plan.spec, SpecScope::config)) + '\n';
  if (arguments.output) write_file(*arguments.output, text);
  if (!arguments.output || arguments.json) console.result(text);
  return 0;
}

}  // namespace vnet::app
