#include "model_files.hpp"

#include "file_uses.hpp"
#include "settings.hpp"

namespace vnet::app {

ModelFiles::ModelFiles(const Arguments& arguments, const Spec& spec, bool is_tuning)
    : model(output_model_path(arguments, spec)),
      rejected(is_stream(model) ? "/dev/null" : with_suffix(model, ".rejected")),
      checkpoint{arguments.checkpoint.value_or(""), arguments.checkpoint_every, arguments.resume,
                 arguments.checkpoint.has_value()} {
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
  files.writes(model, "the model");
  if (!is_tuning && (!spec.require.empty() || arguments.strict))
    files.writes(rejected, "a rejected model");
  if (!checkpoint.file.empty())
    files.writes(checkpoint.file, is_tuning ? "the list of trials" : "the checkpoint");
  files.writes(config, "the model's config");
  files.writes(arguments.log, "--log");
  files.writes(arguments.report, "--report");
  files.writes(arguments.junit, "--junit");
  if (arguments.ranks->leads()) files.check();
}

void ModelFiles::write(const Trained& trained, const Spec& spec) const {
  trained.model.save(model);
  if (!config) return;
  Spec repeating = spec;
  repeating.output = model;
  write_file(*config, config_text(std::move(repeating), config));
}

}  // namespace vnet::app
