#include "vnet/run/trial_log.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

namespace vnet {

TrialLog::TrialLog(CheckpointOptions options) : options_(std::move(options)) {
  if (!options_.resume || !options_.is_there()) return;
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  try {
    const Json json = Json::parse(read_file(options_.file, most_bytes));
    for (const Json& trial : json.at("trials")) {
      trials_.push_back(
          {trial_end_names.find(trial.at("end").get<std::string>()).value_or(Trial::End::dropped),
           trial.at("score"), trial.at("rungs")});
    }
    identity_ = {json.at("seed"), json.at("config"), json.at("rows")};
  } catch (const Json::exception&) {
    trials_.clear();  // `start` reports it
  }
}

std::optional<std::uint64_t> TrialLog::seed() const {
  return identity_ ? std::optional(identity_->seed) : std::nullopt;
}

void TrialLog::start(const RunIdentity& identity, Notes& notes) {
  const std::optional<std::string> objection =
      identity_ ? identity_->difference_from(identity) : "it is no list of trials";
  identity_ = identity;
  if (options_.settle_earlier(objection, notes)) {
    notes.notice(fmt::format("resuming from {} after {}", options_.file.string(),
                             counted(trials_.size(), "trial")));
  } else {
    trials_.clear();
  }
}

void TrialLog::add(Trial trial) {
  trials_.push_back(std::move(trial));
  if (options_.file.empty() || !identity_) return;
  Json json{{"seed", identity_->seed}, {"config", identity_->config}, {"rows", identity_->rows}};
  for (const Trial& each : trials_) {
    json["trials"].push_back(
        {{"end", trial_end_names(each.end)}, {"score", each.score}, {"rungs", each.rungs}});
  }
  write_file(options_.file, compact_json(json) + '\n');
}

void TrialLog::clean_up() const { options_.remove_unless_kept(); }

}  // namespace vnet
