#include "vnet/run/checkpoints.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "vnet/core/digest.hpp"
#include "vnet/model/preprocessing_json.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

bool is_there(const Path& file) {
  std::error_code ignored;
  return !file.empty() && std::filesystem::is_regular_file(file, ignored);
}

// Only cosine depends on where the run ends, so any other run may be made longer.
std::string digest_of_config(Plan& plan) {
  Spec spec = plan.spec;
  if (spec.training.optimizer.schedule.type != ScheduleKind::cosine) spec.training.epochs = 0;

  Digest digest;
  digest.add(compact_json(write_spec(spec, SpecScope::model)));
  // The layers hold their first weights until the loop has finished.
  for (const NamedParameter& named : plan.network.parameters()) {
    if (spec.init_from) digest.add_values(named.parameter->value);
  }
  return digest.hex();
}

std::string digest_of_rows(const Plan& plan) {
  Digest digest;
  digest.add(compact_json(write_preprocessing(plan.preprocessing)));
  for (const Samples* samples : {&plan.train, &plan.validation}) {
    digest.add_values(samples->rows);
    const Dataset& data = *samples->data;
    if (samples != &plan.train && samples->data == plan.train.data) continue;
    if (data.pixels) digest.add_values(*data.pixels);
    digest.add_values(data.inputs).add_values(data.targets).add_values(data.weights);
  }
  return digest.hex();
}

}  // namespace

Checkpoints::Checkpoints(CheckpointOptions options) : options_(std::move(options)) {
  if (!options_.resume || !is_there(options_.file)) return;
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

// Hashing the rows takes a moment, which a short run that never saves is spared.
const RunIdentity& Checkpoints::identity() {
  if (!identity_)
    identity_ = {plan_->spec.training.seed, digest_of_config(*plan_), digest_of_rows(*plan_)};
  return *identity_;
}

std::optional<std::string> Checkpoints::objection_to(const Checkpoint& checkpoint) {
  if (checkpoint.identity.seed != identity().seed) return "it is from a run with another seed";
  if (checkpoint.identity.config != identity().config)
    return "it is from a run with another config";
  if (checkpoint.identity.rows != identity().rows) return "it is from a run on other data";
  const LoopState& state = checkpoint.snapshot.state;
  if (state.history.size() + (state.epoch_seconds > 0 ? 1 : 0) > plan_->spec.training.epochs) {
    return "it is from further on than train.epochs";
  }
  return std::nullopt;
}

void Checkpoints::start(Plan& plan, Loop& loop, Notes& notes) {
  plan_ = &plan;
  since_saving_ = {};
  const std::string file = options_.file.string();
  if (!is_there(options_.file)) {
    if (options_.resume)
      notes.notice(fmt::format("there is no checkpoint {}, so training starts afresh", file));
    return;
  }
  std::optional<std::string> objection = options_.resume ? unreadable_ : "--resume was not given";
  if (earlier_) objection = objection_to(*earlier_);
  if (earlier_ && !objection) {
    notes.notice(fmt::format("resuming from {} after {}", file,
                             counted(earlier_->snapshot.state.step, "step")));
    loop.restore(std::move(earlier_->snapshot));
    return;
  }
  const Path aside = with_suffix(options_.file, ".old");
  std::error_code failed;
  std::filesystem::rename(options_.file, aside, failed);
  if (failed && is_there(options_.file)) throw file_error("rename", options_.file, failed.value());
  notes.warn(fmt::format("starting afresh, and keeping the checkpoint as {}: {}", aside.string(),
                         objection.value_or("")));
}

void Checkpoints::save(const Loop& loop) {
  if (options_.file.empty()) return;
  write_file(options_.file, encode_checkpoint(identity(), loop.snapshot()));
  since_saving_ = {};
}

void Checkpoints::save_if_due(const Loop& loop) {
  if (since_saving_.seconds() >= options_.every_seconds) save(loop);
}

void Checkpoints::save_final(const Loop& loop) {
  if (options_.keep) save(loop);
}

void Checkpoints::clean_up() const {
  std::error_code ignored;
  if (!options_.keep && is_there(options_.file)) std::filesystem::remove(options_.file, ignored);
}

}  // namespace vnet
