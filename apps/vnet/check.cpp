#include <nlohmann/json.hpp>

#include "vnet/core/random.hpp"
#include "vnet/spec/write_spec.hpp"
#include "vnet/fit/search/search_space.hpp"

#include "commands.hpp"
#include "outcome.hpp"
#include "settings.hpp"
#include "summary.hpp"

namespace vnet::app {

int run_check(const Arguments& arguments, Console& console) {
  Plan plan = make_plan(training_config(arguments), fresh_seed(), arguments.device.usable_threads(),
                        console.notes());
  check_search(plan.spec);
  const std::string training = describe_training(plan);
  if (plan.is_on_trial) {  // only training tells the members, so the network that they vary stands
                           // for them
    plan.spec.ensemble = fold_count(plan.spec);
    plan.spec.members.clear();
    plan.members = make_members(plan.spec, plan.preprocessing);
  }
  std::vector<Verdict> verdicts;
  judge_warnings(arguments, console.notes(), verdicts);
  if (arguments.json) {
    Json json{{"rows", plan.rows.train.size()},
              {"validation_rows", plan.rows.validation.size()},
              {"test_rows", plan.rows.test.size()}};
    json.update(describe_model(plan.spec, plan.preprocessing, plan.members));
    add_decision(json, plan.objective(), plan.threshold);
    json["left_out"] = Json::array();
    for (const auto& [name, reason] : plan.left_out)
      json["left_out"].push_back({{"name", name}, {"reason", reason}});
    for (const auto& [low, high] : plan.target_ranges) json["target_ranges"].push_back({low, high});
    json["config"] = write_spec(plan.spec, SpecScope::config);
    json["seconds"] = {{"load", plan.load_seconds}};
    console.result_json(std::move(json));
  } else {
    console.result(describe_data(plan) + describe_layers(plan.members) + training);
  }
  return conclude(verdicts, console);
}

}  // namespace vnet::app
