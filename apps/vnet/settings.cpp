#include "settings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/spec/config_shape.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::app {
namespace {

std::string path_of(const std::string& assignment) {
  return std::string(trim(assignment.substr(0, assignment.find('='))));
}

bool is_within(const std::string& path, std::string_view key) {
  return path == key || (path.starts_with(key) && path[key.size()] == '.');
}

// What the command line sets holds for every member of the config's ensemble.
Config with_members_giving_way(const Config& config, std::span<const std::string> assignments) {
  Json members = config.document().value("members", Json());
  const auto sets = [&](std::string_view key) {
    return std::ranges::any_of(
        assignments, [&](const std::string& one) { return is_within(path_of(one), key); });
  };
  if (!members.is_array() || members.empty()) return config;
  if (sets("layers") && !sets("members") &&
      std::ranges::all_of(members, [](const Json& member) { return member.contains("layers"); }))
    throw Error(Failure::usage,
                "--set layers would change nothing, since all members have layers of their own",
                "add --set members=null, or set members.0.layers and the others");
  Config given;
  for (const std::string& one : assignments) {
    if (!is_within(path_of(one), "layers") && !is_within(path_of(one), "members"))
      given = given.with_assignment(one);
  }
  for (Json& member : members) {
    if (member.is_object()) remove_given_keys(member, given.document());
  }
  return config.with("members", members);
}

Config with_assignments(const Arguments& arguments) {
  std::vector<std::string> assignments = arguments.set;
  if (arguments.seed) assignments.push_back("seed=" + *arguments.seed);
  if (arguments.epochs) assignments.push_back("train.epochs=" + *arguments.epochs);
  if (arguments.fast) assignments.emplace_back("recipe=fast");
  Config config = with_members_giving_way(
      arguments.config ? Config::load(*arguments.config) : Config(), assignments);
  for (const std::string& assignment : assignments) config = config.with_assignment(assignment);

  const bool sets_recipe = std::ranges::count(assignments, "recipe", path_of) > 0 &&
                           !config.document()["recipe"].is_null();
  if (sets_recipe && !config.document().value("layers", Json()).empty())
    throw Error(Failure::usage,
                fmt::format("{} chooses the layers, but the config has its own",
                            arguments.fast ? "--fast" : "recipe"),
                "leave one of the two out");
  return config;
}

bool is_about_reading(const std::string& assignment) {
  return std::ranges::any_of(
      reading_keys(), [&](const std::string& key) { return is_within(path_of(assignment), key); });
}

Error too_late_to_set(const std::string& assignment) {
  const std::string path = path_of(assignment);
  return {Failure::usage,
          fmt::format("--set {} cannot change a model that is already trained", quote(path)),
          path == "threshold" ? "pass --threshold" : suggest(path, reading_keys())};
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
  if (arguments.task) config = config.with_text("data.task", *arguments.task);
  return config;
}

Spec scoring_spec(const Arguments& arguments) {
  for (const std::string& assignment : arguments.set) {
    if (!arguments.config && !is_about_reading(assignment)) throw too_late_to_set(assignment);
  }
  return read_spec(with_assignments(arguments), layer_types());
}

void check_assignments(const Arguments& arguments, const Spec& trained) {
  const auto settled = [](const Config& config) {
    return write_spec(read_spec(config, layer_types()), SpecScope::model);
  };
  for (const std::string& assignment : arguments.set) {
    const std::string path = path_of(assignment);
    if (is_about_reading(assignment) || is_within(path, "data.train") ||
        is_within(path, "data.test"))
      continue;
    const Config own(write_spec(trained, SpecScope::model));
    if (settled(own.with_assignment(assignment)) != settled(own)) throw too_late_to_set(assignment);
  }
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
