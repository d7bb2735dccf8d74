#include "model_files.hpp"

#include <fmt/format.h>

#include "vnet/core/limits.hpp"
#include "vnet/engine/nn/factory.hpp"
#include "vnet/model/file/file_kind.hpp"
#include "vnet/model/file/model_file.hpp"

#include "file_uses.hpp"
#include "settings.hpp"

namespace vnet::app {
namespace {

// Whether nobody has changed the config since vnet wrote it beside that model.
bool was_written_with(const Path& config, const Path& model) try {
  const Spec spec = read_spec(Config::load(config), layer_types());
  return config_text(spec, config) == read_file(config, limits::config_bytes) &&
         write_spec(spec, SpecScope::model) ==
             write_spec(load_for_predicting(model).spec, SpecScope::model);
} catch (const Error&) {
  return false;
}

}  // namespace

Path rejected_path(const Path& model) {
  return is_stream(model) ? "/dev/null" : with_suffix(model, ".rejected");
}

ModelFiles::ModelFiles(const Arguments& arguments, const Spec& spec, bool is_tuning)
    : model(output_model_path(arguments, spec)),
      rejected(rejected_path(model)),
      checkpoint{arguments.checkpoint.value_or(""), arguments.checkpoint_every, arguments.resume,
                 arguments.checkpoint.has_value()},
      may_be_rejected(!is_tuning && (!spec.require.empty() || arguments.strict ||
                                     spec.fits_threshold() || spec.init_from)) {
  // Nothing belongs beside a device.
  if (!is_stream(model)) {
    if (!arguments.checkpoint)
      checkpoint.file = with_suffix(model, is_tuning ? ".trials" : ".checkpoint");
    if (is_tuning || arguments.deadline.is_set())
      config = Path(model).replace_extension(".tuned.json");
  }
  FileUses files;
  files.reads(arguments.config);
  files.reads_data_of(spec);
  files.writes(model, "the model", FileKind::model);
  if (may_be_rejected) files.writes(rejected, "a rejected model", FileKind::model);
  // One that is damaged, or not the user's choice, is set aside.
  const bool is_checked =
      arguments.checkpoint && kind_of_file(checkpoint.file) != FileKind::unknown;
  if (!checkpoint.file.empty())
    files.writes(checkpoint.file, is_tuning ? "the list of trials" : "the checkpoint",
                 is_checked ? std::optional(is_tuning ? FileKind::trials : FileKind::checkpoint)
                            : std::nullopt);
  files.writes(config, "the model's config", std::nullopt);
  files.writes(arguments.log, "--log", FileKind::log);
  files.writes(arguments.out_of_fold, "--out-of-fold", FileKind::table);
  files.writes_results(arguments);
  if (!arguments.ranks->leads()) return;
  files.check();
  if (!arguments.output && !spec.output && kind_of_file(model) == FileKind::unknown)
    throw Error(Failure::usage,
                fmt::format("the model would overwrite {}, which is not a model", model.string()),
                "name a file with --output, or remove that one first");
}

void ModelFiles::write(const Trained& trained, const Spec& spec, Notes& notes) const {
  if (config && kind_of_file(*config) != FileKind::none && !was_written_with(*config, model))
    notes.notice({Topic::output},
                 fmt::format("{} is not the config of the earlier model, so it is kept as {}",
                             config->string(), set_aside(*config).string()));
  trained.model.save(model);
  if (!config) return;
  Spec repeating = spec;
  repeating.output = model;
  write_file(*config, config_text(std::move(repeating), config));
}

}  // namespace vnet::app
