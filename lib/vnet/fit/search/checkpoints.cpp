#include "vnet/fit/search/checkpoints.hpp"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "vnet/data/targets/regression.hpp"
#include "vnet/fit/prepare/identity.hpp"
#include "vnet/fit/recipe/recipe.hpp"
#include "vnet/fit/search/across_ranks.hpp"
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
          fmt::format("there is no checkpoint {}, so training starts afresh", file.string()));
    return false;
  }
  if (resume && !objection) return true;
  const Path aside = with_suffix(file, ".old");
  std::error_code failed;
  std::filesystem::rename(file, aside, failed);
  if (failed && is_there())
    throw file_error(fmt::format("rename {} to", file.string()), aside, failed.value());
  notes.warn(fmt::format("starting afresh, and keeping the checkpoint as {}: {}", aside.string(),
                         resume ? objection.value_or("") : "--resume was not given"));
  return false;
}

void CheckpointOptions::remove_unless_kept() const {
  std::error_code ignored;
  if (!keep && is_there()) std::filesystem::remove(file, ignored);
}

Checkpoints::Checkpoints(CheckpointOptions options, Ranks& ranks)
    : options_(std::move(options)), ranks_(&ranks) {
  if (!ranks.leads()) options_ = {};
  if (!options_.resume || !options_.is_there()) return;
  try {
    earlier_ = decode_checkpoint(read_safetensors(options_.file));
  } catch (const Error& error) {
    if (error.failure() != Failure::file) throw;
    unreadable_ = error.what();
  }
}

std::optional<std::uint64_t> Checkpoints::seed() const {
  return earlier_ ? std::optional(earlier_->identity.seed) : std::nullopt;
}

Plan Checkpoints::plan_with(
    const std::function<Plan(FileFormat, const ResolvedRecipe*)>& make) const {
  const bool is_old = ranks_->any(earlier_ && earlier_->identity.format == FileFormat::first);
  const ResolvedRecipe own =
      earlier_ ? earlier_->recipe.value_or(ResolvedRecipe()) : ResolvedRecipe();
  const ResolvedRecipe recipe{ranks_->gather(own.request).front(), ranks_->gather(own.keys).front(),
                              ranks_->any(own.is_on_trial)};
  if (is_old || !recipe.request.empty()) {
    Plan plan = make(is_old ? FileFormat::first : FileFormat::current, &recipe);
    const bool can_read_again = !plan.spec.data.train.value().is_pipe();
    if (!ranks_->any(earlier_ && can_read_again && objection_to(*earlier_, plan))) return plan;
  }
  return make(FileFormat::current, nullptr);
}

std::optional<std::string> Checkpoints::objection_to(const Checkpoint& checkpoint, Plan& plan) {
  if (auto difference = checkpoint.identity.difference_from(identify(plan))) return difference;
  if (checkpoint.members.size() != plan.members.size()) return "it has another number of members";
  for (const Snapshot& member : checkpoint.members) {
    const LoopState& state = member.state;
    if (state.history.size() + (state.epoch_seconds > 0 ? 1 : 0) >
        training_of(plan.spec, &member - checkpoint.members.data()).epochs)
      return "it is from further on than train.epochs";
  }
  return std::nullopt;
}

bool Checkpoints::start(Plan& plan, Ensemble& ensemble, Notes& notes) {
  plan_ = &plan;
  since_saving_ = {};
  if (!options_.settle_earlier(earlier_ ? objection_to(*earlier_, plan) : unreadable_, notes))
    earlier_.reset();
  if (ranks_->size() > 1) {
    const std::string bytes =
        ranks_->gather(earlier_ ? encode_checkpoint(std::move(*earlier_)) : "").front();
    if (!bytes.empty()) earlier_ = decode_checkpoint(decode_safetensors(bytes));
  }
  if (!earlier_) return false;
  ensemble.restore(std::move(earlier_->members));
  notes.notice(fmt::format("resuming from {} after {}", options_.file.string(),
                           counted(ensemble.progress().steps, "step")));
  return true;
}

void Checkpoints::save(Ensemble& ensemble) {
  exchange_members(ensemble, *ranks_, Ensemble::Parts::state_and_tensors);
  if (!options_.file.empty()) {
    Checkpoint checkpoint{identify(*plan_), {}};
    if (plan_->request && plan_->format != FileFormat::first)
      checkpoint.recipe = {*plan_->request, compact_json(recipe_keys_of(plan_->spec)),
                           plan_->is_on_trial};
    for (std::size_t i = 0; i < ensemble.size(); ++i)
      checkpoint.members.push_back(ensemble.snapshot(i, Ensemble::Parts::state_and_tensors));
    write_file(options_.file, encode_checkpoint(std::move(checkpoint)));
  }
  since_saving_ = {};
}

void Checkpoints::save_if_due(Ensemble& ensemble) {
  if (ranks_->any(ranks_->leads() && since_saving_.seconds() >= options_.every_seconds))
    save(ensemble);
}

void Checkpoints::save_final(Ensemble& ensemble) {
  if (ranks_->any(options_.keep)) save(ensemble);
}

void Checkpoints::clean_up() const { options_.remove_unless_kept(); }

}  // namespace vnet
