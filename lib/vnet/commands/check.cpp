#include "vnet/commands/result_json.hpp"
#include "vnet/commands/run.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/core/random.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/strategies/search_space.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/report/summary.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
namespace {

Prepared prepare_anew(const Config& config, const BaseRequest& request, Caller& caller) {
  return prepare(
      config,
      {.seed = fresh_seed(), .threads = caller.device.usable_threads(), .columns = request.columns},
      caller.notes);
}

Json check_json(const Prepared& prepared, const Spec& spec, Members& networks) {
  Json json{{"rows", prepared.rows.train.size()},
            {"validation_rows", prepared.rows.validation.size()},
            {"test_rows", prepared.rows.test.size()}};
  json.update(model_json(spec, prepared.preprocessing, networks));
  add_decision(json, prepared.targets(), prepared.threshold);
  json["columns"] = json["left_out"] = Json::array();
  for (const ColumnSpec& column : shown_columns(prepared.schema)) {
    json["columns"].push_back({{"name", column.name},
                               {"kind", column.kind_name()},
                               {"role", role_names(column.role)},
                               {"origin", origin_names(column.origin)},
                               {"reason", column.reason}});
    if (column.is_unused())
      json["left_out"].push_back({{"name", column.name}, {"reason", column.reason}});
  }
  for (const auto& [low, high] : prepared.target_ranges)
    json["target_ranges"].push_back({low, high});
  json["config"] = write_spec(spec, SpecScope::config);
  json["seconds"] = {{"load", prepared.load_seconds}};
  return json;
}

}  // namespace

Result run_check(const ConfigRequest& request, Caller& caller) {
  Run run("check", request, caller);
  return run.perform([&]() -> Result {
    const Prepared prepared =
        prepare_anew(training_config(request, request.require), request, caller);
    Spec spec = prepared.spec;
    check_search(spec);
    // Only training tells the members, so the network that they vary stands for them.
    if (prepared.recipe.has_trials && !prepared.preprocessing.takes_images) {
      spec.ensemble = fold_count(spec);
      spec.members.clear();
    }
    Members networks = prepared.networks_for(spec);
    run.judge_warnings();
    if (!caller.wants_text) return {.json = check_json(prepared, spec, networks)};
    return {.text = describe_data(prepared, Listing::full) + describe_layers(networks) +
                    describe_training(prepared)};
  });
}

Result run_init(const ConfigRequest& request, Caller& caller) {
  const Config config = training_config(request, request.require);
  Run run("init", request, caller);
  run.files().reads_data_of(read_spec(config, layer_types()));
  run.files().writes(request.output, "--output", FileKind::config);
  Result result = run.perform([&]() -> Result {
    Prepared prepared = prepare_anew(config, request, caller);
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
