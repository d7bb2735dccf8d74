#include "settings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/spec/config_shape.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::app {
namespace {

Config with_assignments(const Arguments& arguments) {
  Config config = arguments.config ? Config::load(*arguments.config) : Config();
  for (const std::string& assignment : arguments.set) config = config.with_assignment(assignment);
  return config;
}

void check_reading_key(const std::string& assignment) {
  const std::vector<std::string> keys = reading_keys();
  const std::string path(trim(assignment.substr(0, assignment.find('='))));
  if (std::ranges::any_of(
          keys, [&](const std::string& key) { return path == key || path.starts_with(key + '.'); }))
    return;
  throw Error(Failure::usage,
              fmt::format("--set {} cannot change a model that is already trained", quote(path)),
              suggest(path, keys));
}

// A config's paths count from its own folder. Where that is unknown, only absolute ones are right.
void anchor_paths(Spec& spec, const std::optional<Path>& config) {
  const auto anchor = [&](Path& path) {
    if (path.empty() || path == "-") return;
    path = std::filesystem::absolute(path).lexically_normal();
    if (config)
      path = std::filesystem::proximate(path, std::filesystem::absolute(*config).parent_path());
  };
  for (auto* source : {&spec.data.train, &spec.data.validation.source, &spec.data.test.source}) {
    if (!*source) continue;
    anchor((*source)->file);
    anchor((*source)->labels);
    std::ranges::for_each((*source)->more_files, anchor);
  }
  if (spec.init_from) anchor(*spec.init_from);
  if (spec.output) anchor(*spec.output);
}

Path default_model_path(const Arguments& arguments, const Spec& spec) {
  return spec.output.value_or(
      with_suffix(Path(arguments.config.value_or("model")).stem(), ".safetensors"));
}

}  // namespace

std::string config_text(Spec spec, const std::optional<Path>& file) {
  anchor_paths(spec, file);
  return readable_json(write_spec(spec, SpecScope::config)) + '\n';
}

Config training_config(const Arguments& arguments) {
  Config config = with_assignments(arguments);
  if (arguments.data)
    config =
        config.with_text(arguments.labels ? "data.train.images" : "data.train", *arguments.data);
  if (arguments.labels) config = config.with_text("data.train.labels", *arguments.labels);
  if (!arguments.target.empty()) config = config.with_assignment("data.target=null");
  for (const std::string& column : arguments.target)
    config = config.with_item("data.target", column);
  for (const std::string& column : arguments.ignore)
    config = config.with_item("data.ignore", column);
  for (const std::string& column : arguments.text) config = config.with_item("data.text", column);
  for (const std::string& rule : arguments.require) config = config.with_item("require", rule);
  if (arguments.seed) config = config.with_assignment("seed=" + *arguments.seed);
  if (arguments.epochs) config = config.with_assignment("train.epochs=" + *arguments.epochs);
  if (arguments.fast) config = config.with_text("recipe", "fast");
  if (arguments.task) config = config.with_text("data.task", *arguments.task);
  return config;
}

Spec scoring_spec(const Arguments& arguments) {
  if (!arguments.config) std::ranges::for_each(arguments.set, check_reading_key);
  return read_spec(with_assignments(arguments), layer_types());
}

Path output_model_path(const Arguments& arguments, const Spec& spec) {
  return arguments.output ? Path(*arguments.output) : default_model_path(arguments, spec);
}

Path weights_path(const Arguments& arguments, const Spec& spec) {
  if (arguments.weights) return *arguments.weights;
  if (arguments.config) return default_model_path(arguments, spec);
  throw Error(Failure::usage, "no model is named",
              "pass --weights FILE, or the --config that trained it");
}

std::optional<Source> given_source(const Arguments& arguments) {
  if (arguments.data) return Source{*arguments.data, arguments.labels.value_or("")};
  if (arguments.labels)
    throw Error(Failure::usage, "--labels has no images to go with", "add --data FILE");
  return std::nullopt;
}

std::string source_name(const Source& source) {
  return source.file == "-" ? "standard input" : source.file.filename().string();
}

}  // namespace vnet::app
