#include "vnet/commands/run.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/core/random.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/report/summary.hpp"
#include "vnet/spec/read_spec.hpp"

namespace vnet::commands {

Result run_init(const ConfigRequest& request, Caller& caller) {
  const Config config = training_config(request, request.require);
  Run run("init", request, caller);
  run.files().reads_data_of(read_spec(config, layer_types()));
  run.files().writes(request.output, "--output", FileKind::config);
  Result result = run.perform([&]() -> Result {
    Prepared prepared = prepare(config,
                                {.seed = fresh_seed(),
                                 .threads = caller.device.usable_threads(),
                                 .columns = request.columns},
                                caller.notes);
    caller.status(describe_data(prepared));
    return {.text = config_text(spec_after_trials(std::move(prepared), caller.device, caller.notes),
                                request.output)};
  });
  if (request.output) write_file(*request.output, result.text);
  // The JSON must be a config and nothing else, so it gets no findings.
  if (!caller.wants_text) return {.json = Json::parse(result.text)};
  return request.output ? Result() : result;
}

}  // namespace vnet::commands
