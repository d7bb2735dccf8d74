#include <nlohmann/json.hpp>

#include "vnet/core/random.hpp"
#include "vnet/fit/strategies/search_space.hpp"
#include "vnet/spec/write_spec.hpp"

#include "commands.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {

int run_check(const Arguments& arguments, Console& console) {
  const Prepared prepared =
      prepare(training_config(arguments), {fresh_seed(), arguments.device.usable_threads()},
              console.notes());
  Spec spec = prepared.spec;
  check_search(spec);
  // Only training tells the members, so the network that they vary stands for them.
  if (prepared.recipe.has_trials) {
    spec.ensemble = fold_count(spec);
    spec.members.clear();
  }
  Members networks = prepared.networks_for(spec);
  std::vector<Verdict> verdicts;
  judge_warnings(arguments, console.notes(), verdicts);
  if (arguments.json) {
    Json json{{"rows", prepared.rows.train.size()},
              {"validation_rows", prepared.rows.validation.size()},
              {"test_rows", prepared.rows.test.size()}};
    json.update(describe_model(spec, prepared.preprocessing, networks));
    add_decision(json, prepared.targets(), prepared.threshold);
    json["left_out"] = Json::array();
    for (const auto& [name, reason] : prepared.left_out)
      json["left_out"].push_back({{"name", name}, {"reason", reason}});
    for (const auto& [low, high] : prepared.target_ranges)
      json["target_ranges"].push_back({low, high});
    json["config"] = write_spec(spec, SpecScope::config);
    json["seconds"] = {{"load", prepared.load_seconds}};
    console.result_json(std::move(json));
  } else {
    console.result(describe_data(prepared, Listing::full) + describe_layers(networks) +
                   describe_training(prepared));
  }
  return conclude(verdicts, console);
}

}  // namespace vnet::app
