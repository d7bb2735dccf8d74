#include "vnet/fit/search/checkpoints.hpp"

#include <fmt/format.h>

#include <utility>

#include "vnet/core/machine.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/fit/recipe/recipe.hpp"
#include "vnet/fit/search/across_ranks.hpp"
#include "vnet/fit/search/identity.hpp"
#include "vnet/model/file/file_kind.hpp"
#include "vnet/spec/members.hpp"

namespace vnet {

bool CheckpointOptions::is_there() const {
  std::error_code ignored;
  return !file.empty() && std::filesystem::is_regular_file(file, ignored);
}

bool CheckpointOptions::settle_earlier(const std::optional<std::string>& objection,
                                       Notes& notes) const {
  if (!is_there()) {
    if (resume)
      notes.notice(
          {Topic::checkpoint},
          fmt::format("there is no checkpoint {}, so training starts afresh", file.string()));
    return false;
  }
  if (resume && !objection) return true;
  const Path aside = set_aside(file);
  notes.warn({Topic::checkpoint},
             fmt::format("starting afresh, and keeping the checkpoint as {}: {}", aside.string(),
                         resume ? objection.value_or("") : "--resume was not given"));
  return false;
}

void CheckpointOptions::remove_unless_kept() const {
  std::error_code ignored;
  if (!keep && is_there()) std::filesystem::remove(file, ignored);
}

namespace {

std::optional<std::string> objection_to_members(const Checkpoint& checkpoint, const Spec& spec) {
  const std::vector<MemberSettings> members = members_of(spec);
  if (checkpoint.members.size() != members.size()) return "it has another number of members";
  for (std::size_t i = 0; i < members.size(); ++i) {
    const LoopState& state = checkpoint.members[i].state;
    if (state.history.size() + (state.epoch_seconds > 0 ? 1 : 0) > members[i].training.epochs)
      return "it is from further on than train.epochs";
  }
  return std::nullopt;
}

// A checkpoint is in memory twice as it is written. That is no reason to end a run that fits.
bool has_room_for(const Ensemble& ensemble, Notes& notes) try {
  require_memory(2 * ensemble.snapshot_bytes(), "a checkpoint");
  return true;
} catch (const Error&) {
  notes.warn({Topic::checkpoint},
             "a checkpoint would pass the memory limit, so none is written; to be able to resume, "
             "raise the limit");
  return false;
}

}  // namespace

Checkpoints::Checkpoints(CheckpointOptions options, Config config, Ranks& ranks)
    : options_(std::move(options)), config_(std::move(config)), ranks_(&ranks) {
  if (!ranks.leads()) options_ = {.file = {}, .keep = options_.keep};
  try {
    if (options_.resume && options_.is_there())
      earlier_ = decode_checkpoint(read_safetensors(options_.file));
  } catch (const Error& error) {
    objection_ = error.what();
  }
  if (ranks.size() == 1) return;
  const std::string bytes =
      ranks.gather(earlier_ ? read_file(options_.file, SIZE_MAX) : "").front();
  if (!bytes.empty()) earlier_ = decode_checkpoint(decode_safetensors(bytes));
}

std::optional<Prepared> Checkpoints::prepare_as_earlier(PrepareJob job, Notes& notes) {
  const Checkpoint& earlier = earlier_.value();
  if (earlier.recipe) job.recipe = &*earlier.recipe;
  std::optional<Prepared> prepared = vnet::prepare(config_, job, notes);
  objection_ = earlier.identity.difference_from(
      identify(*prepared, prepared->spec, earlier.identity.format));
  if (!objection_ || prepared->spec.data.train.value().is_pipe()) return prepared;

  // With the same seed and config, either the rows have changed or this release reads them
  // differently.
  const std::optional<RecordedRun>& run = earlier.run;
  if (!run || earlier.identity.seed != prepared->spec.training.seed ||
      run->request != digest_of_request(config_, run->model.spec) ||
      run->model.preprocessing.file_columns != prepared->preprocessing.file_columns)
    return std::nullopt;
  const RecipeOutcome recipe = prepared->recipe;
  prepared.reset();  // so that two are never in memory
  try {
    Notes told_already;
    prepared = prepare_as_recorded(config_, *run, job, told_already);
  } catch (const Error&) {
    return std::nullopt;  // as for any other file that no longer has the recorded rows
  }
  if (digest_of_source(*prepared) != run->source) return std::nullopt;
  prepared->recipe = recipe;
  objection_.reset();
  return prepared;
}

Prepared Checkpoints::prepare(PrepareJob job, Notes& notes) {
  job.seed = agreed_seed(*ranks_, earlier_ ? std::optional(earlier_->identity.seed) : std::nullopt);
  std::optional<Prepared> prepared = earlier_ ? prepare_as_earlier(job, notes) : std::nullopt;
  if (earlier_ && prepared && !objection_)
    objection_ = objection_to_members(*earlier_, prepared->spec);
  if (objection_) earlier_.reset();
  if (!prepared) prepared = vnet::prepare(config_, job, notes);
  // Later on, each rank of a lone network holds only its share of the rows.
  if (ranks_->size() > 1)
    heading_ = heading_for(*prepared, prepared->spec, prepared->recipe.has_trials);
  return std::move(*prepared);
}

Checkpoint Checkpoints::heading_for(const Prepared& prepared, const Spec& spec,
                                    bool has_trials) const {
  // Trials of rates choose the same one again.
  Checkpoint heading{identify(prepared, prepared.tries_rates ? prepared.spec : spec), {}};
  if (!prepared.recipe.request.empty())
    heading.recipe = {prepared.recipe.request, compact_json(recipe_keys_of(spec)), has_trials};
  heading.run = {prepared.model_for(spec), digest_of_request(config_, spec),
                 digest_of_source(prepared), prepared.cross_fits};
  return heading;
}

bool Checkpoints::start(const Proposal& proposal, Ensemble& ensemble, Notes& notes) {
  since_saving_ = {};
  if (std::exchange(proposal_, &proposal) != nullptr) {
    heading_.reset();
    return false;
  }
  std::ignore = options_.settle_earlier(objection_, notes);
  if (!earlier_) return false;
  ensemble.restore(std::exchange(earlier_, {}).value().members);
  notes.notice({Topic::checkpoint}, fmt::format("resuming from {} after {}", options_.file.string(),
                                                counted(ensemble.progress().steps, "step")));
  return true;
}

void Checkpoints::save(Ensemble& ensemble, Notes& notes) {
  exchange_members(ensemble, *ranks_, Ensemble::Parts::state_and_tensors);
  if (!options_.file.empty() && has_room_for(ensemble, notes)) {
    if (!heading_)
      heading_ = heading_for(*proposal_->prepared, proposal_->blend.spec,
                             proposal_->role == Proposal::Role::candidates);
    Checkpoint checkpoint = *heading_;
    for (std::size_t i = 0; i < ensemble.size(); ++i)
      checkpoint.members.push_back(ensemble.snapshot(i, Ensemble::Parts::state_and_tensors));
    write_file(options_.file, encode_checkpoint(std::move(checkpoint)));
  }
  since_saving_ = {};
}

void Checkpoints::save_if_due(Ensemble& ensemble, Notes& notes) {
  if (ranks_->any(ranks_->leads() && since_saving_.seconds() >= options_.every_seconds))
    save(ensemble, notes);
}

}  // namespace vnet
