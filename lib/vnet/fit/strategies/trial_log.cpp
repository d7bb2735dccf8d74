#include "vnet/fit/strategies/trial_log.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "vnet/model/file/sealed.hpp"

namespace vnet {
namespace {

Json write_trials(std::span<const Trial> trials) {
  Json list = Json::array();
  for (const Trial& trial : trials)
    list.push_back(
        {{"end", trial_end_names(trial.end)}, {"score", trial.score}, {"rungs", trial.rungs}});
  return list;
}

std::vector<Trial> read_trials(const Json& list) {
  std::vector<Trial> trials;
  for (const Json& trial : list) {
    trials.push_back(
        {trial_end_names.find(trial.at("end").get<std::string>()).value_or(Outcome::End::dropped),
         trial.at("score"), trial.at("rungs")});
  }
  return trials;
}

}  // namespace

TrialLog::TrialLog(CheckpointOptions options, Ranks& ranks)
    : options_(std::move(options)), ranks_(&ranks) {
  if (!ranks.leads()) options_ = {};
  if (!options_.resume || !options_.is_there()) return;
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  try {
    const Json json = Json::parse(read_file(options_.file, most_bytes));
    trials_ = read_trials(json.at("trials"));
    identity_ = {json.at("seed"), json.at("config"), json.at("rows"), json.at("format")};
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
    notes.notice({Topic::checkpoint},
                 fmt::format("resuming from {} after {}", options_.file.string(),
                             counted(trials_.size(), "trial")));
  } else {
    trials_.clear();
  }
  trials_ = read_trials(Json::parse(ranks_->gather(write_trials(trials_).dump()).front()));
}

bool TrialLog::add(const std::optional<Trial>& own) {
  bool complete = true;
  for (const std::string& text : ranks_->gather(own ? write_trials({&*own, 1}).dump() : "")) {
    complete = complete && !text.empty();
    if (complete) trials_.push_back(read_trials(Json::parse(text)).front());
  }
  if (!options_.file.empty() && identity_ && !trials_.empty()) {
    write_file(options_.file, compact_json({{"format", identity_->format},
                                            {"seed", identity_->seed},
                                            {"config", identity_->config},
                                            {"rows", identity_->rows},
                                            {"trials", write_trials(trials_)}}) +
                                  '\n');
  }
  return complete;
}

void TrialLog::clean_up() const { options_.remove_unless_kept(); }

}  // namespace vnet
