#include "vnet/commands/model_files.hpp"

#include <fmt/format.h>

#include "vnet/commands/settings.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
namespace {

// Whether nobody has changed the config since vnet wrote it beside that model.
bool was_written_with(const Path& config, const Path& model) try {
  const Spec spec = read_spec(Config::load(config), layer_types());
  return config_text(spec, config) == read_file(config, limits::config_bytes) &&
         write_spec(spec, SpecScope::model) ==
             write_spec(Model::load(model).data().spec, SpecScope::model);
} catch (const Error&) {
  return false;
}

}  // namespace

Path rejected_path(const Path& model) {
  return is_stream(model) ? "/dev/null" : with_suffix(model, ".rejected");
}

ModelFiles::ModelFiles(const SearchRequest& request, const Spec& spec, bool is_tuning, Run& run)
    : checkpoint{request.checkpoint.value_or(""), request.checkpoint_every, request.resume,
                 request.checkpoint.has_value()},
      may_be_rejected(!is_tuning && (!spec.require.empty() || request.strict ||
                                     spec.fits_threshold() || spec.init_from)) {
  run.require_within("--time-budget", request.time_budget, 0, HUGE_VAL, "a number of seconds");
  run.require_within("--checkpoint-every", request.checkpoint_every, 0, HUGE_VAL,
                     "a number of seconds");
  FileUses& files = run.files();
  files.reads_data_of(spec);
  if (request.saves_model) {
    model = request.output.value_or(default_model_path(request, spec));
    rejected = rejected_path(model);
    files.writes(model, "the model", FileKind::model, request.output || spec.output);
    if (may_be_rejected) files.writes(rejected, "a rejected model", FileKind::model);
  }
  // Nothing belongs beside a device.
  if (request.saves_model && !is_stream(model)) {
    if (!request.checkpoint)
      checkpoint.file = with_suffix(model, is_tuning ? ".trials" : ".checkpoint");
    if (is_tuning || deadline_of(request).is_set())
      config = Path(model).replace_extension(".tuned.json");
  }
  // A checkpoint that is damaged, or whose path the user did not choose, is set aside later.
  const bool is_checked = request.checkpoint && kind_of_file(checkpoint.file) != FileKind::unknown;
  if (!checkpoint.file.empty())
    files.writes(checkpoint.file, is_tuning ? "the list of trials" : "the checkpoint",
                 is_checked ? std::optional(is_tuning ? FileKind::trials : FileKind::checkpoint)
                            : std::nullopt);
  files.writes(config, "the model's config", std::nullopt);
}

void ModelFiles::write(const Model& trained, Spec spec, Notes& notes) const {
  if (model.empty()) return;
  if (config && kind_of_file(*config) != FileKind::none && !was_written_with(*config, model))
    notes.notice({Topic::output},
                 fmt::format("{} is not the config of the earlier model, so it is kept as {}",
                             config->string(), set_aside(*config).string()));
  trained.save(model);
  spec.output = model;
  if (config) write_file(*config, config_text(std::move(spec), config));
}

Interrupted ModelFiles::interruption(const std::string& what, bool has_checkpoint) const {
  const bool names_file = has_checkpoint && !checkpoint.file.empty();
  return Interrupted({Failure::usage,
                      what + " was interrupted" +
                          (names_file ? "; its checkpoint is " + checkpoint.file.string() : ""),
                      "run the same command with --resume to go on"});
}

}  // namespace vnet::commands
