#include "vnet/commands/settings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/fit/prepare/member_checks.hpp"
#include "vnet/fit/prepare/slips.hpp"
#include "vnet/spec/config_shape.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet::commands {
namespace {

std::string path_of(const std::string& assignment) {
  return std::string(trim(assignment.substr(0, assignment.find('='))));
}

bool is_within(const std::string& path, std::string_view key) {
  return path == key || (path.starts_with(key) && path[key.size()] == '.');
}

// What a request sets holds for every member of the config's ensemble.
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

// Returns the columns and patterns that a request assigns to any of these keys.
std::vector<std::string> columns_set_by(const ConfigRequest& request,
                                        std::initializer_list<std::string_view> keys) {
  std::vector<std::string> words;
  for (const std::string& assignment : request.set) {
    if (std::ranges::count(keys, path_of(assignment)) == 0) continue;
    const Config alone = Config().with_assignment(assignment);
    for (const Json& word : alone.document()["data"].front()) {
      if (word.is_string()) words.push_back(word);
    }
  }
  return words;
}

// A config that `init` printed gives every column a kind, and a request must win over that.
Config with_kinds_giving_way(const Config& config, const ConfigRequest& request) {
  const Json::json_pointer place("/data/columns");
  if (!config.document().contains(place) || !config.document()[place].is_object()) return config;
  std::vector<std::string> retyped =
      columns_set_by(request, {"data.ignore", "data.text", "data.categorical", "data.numeric"});
  retyped.insert(retyped.end(), request.ignore.begin(), request.ignore.end());
  retyped.insert(retyped.end(), request.text.begin(), request.text.end());
  const std::vector<std::string> features = columns_set_by(request, {"data.features"});
  Json kept = Json::object();
  for (const auto& column : config.document()[place].items()) {
    const auto fits = [&](const std::string& word) {
      return matches(case_folded(word), case_folded(column.key()));
    };
    const bool is_ignored = column.value() == "ignore";
    const bool gives_way = std::ranges::any_of(retyped, fits) ||
                           (!features.empty() && std::ranges::any_of(features, fits) == is_ignored);
    if (gives_way && !column.value().is_object()) continue;
    Json& entry = kept[column.key()] = column.value();
    if (gives_way) entry.erase("kind");
  }
  return config.with("data.columns", kept);
}

Config config_of(const BaseRequest& request) {
  if (request.config_json) return Config::parse(*request.config_json);
  return request.config ? Config::load(*request.config) : Config();
}

Config with_assignments(Config config, std::span<const std::string> assignments,
                        const char* recipe_flag = "recipe") {
  config = with_members_giving_way(config, assignments);
  for (const std::string& assignment : assignments) config = config.with_assignment(assignment);

  const bool sets_recipe = std::ranges::count(assignments, "recipe", path_of) > 0 &&
                           !config.document()["recipe"].is_null();
  if (sets_recipe && !config.document().value("layers", Json()).empty())
    throw Error(Failure::usage,
                fmt::format("{} chooses the layers, but the config has its own", recipe_flag),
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
    // The standard library would take Windows' \\server\share for a folder of the current drive.
    if (path.empty() || path == "-" || (path.has_root_directory() && path.is_relative())) return;
    path = std::filesystem::absolute(path).lexically_normal();
    if (config)
      path = std::filesystem::proximate(path, std::filesystem::absolute(*config).parent_path());
    path = portable_text(path);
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

}  // namespace

std::string config_text(Spec spec, const std::optional<Path>& file) {
  anchor_paths(spec, file);
  return readable_json(write_spec(spec, SpecScope::config)) + '\n';
}

Config training_config(const ConfigRequest& request, std::span<const std::string> gates) {
  std::vector<std::string> assignments = request.set;
  if (request.seed) assignments.push_back("seed=" + *request.seed);
  if (request.epochs) assignments.push_back("train.epochs=" + *request.epochs);
  if (request.horizon) assignments.push_back("data.horizon=" + *request.horizon);
  if (request.fast) assignments.emplace_back("recipe=fast");
  Config config = with_assignments(with_kinds_giving_way(config_of(request), request), assignments,
                                   request.fast ? "--fast" : "recipe");
  if (request.data)
    config = config.with_text(request.labels ? "data.train.images" : "data.train",
                              portable_text(*request.data));
  if (request.labels)
    config = config.with_text("data.train.labels", portable_text(*request.labels));
  if (!request.target.empty()) config = config.with_assignment("data.target=null");
  for (const std::string& column : request.target) config = config.with_item("data.target", column);
  for (const std::string& column : request.ignore) config = config.with_item("data.ignore", column);
  for (const std::string& column : request.text) config = config.with_item("data.text", column);
  for (const std::string& rule : gates) config = config.with_item("require", rule);
  if (request.task) config = config.with_text("data.task", *request.task);
  refuse_slips(config);
  return config;
}

Spec scoring_spec(const BaseRequest& request) {
  for (const std::string& assignment : request.set) {
    if (!request.config && !request.config_json && !is_about_reading(assignment))
      throw too_late_to_set(assignment);
  }
  return read_spec(with_assignments(config_of(request), request.set), layer_types());
}

void check_assignments(const BaseRequest& request, const Spec& trained) {
  const auto settled = [](const Config& config) {
    return write_spec(read_spec(config, layer_types()), SpecScope::model);
  };
  for (const std::string& assignment : request.set) {
    const std::string path = path_of(assignment);
    if (is_about_reading(assignment) || is_within(path, "data.train") ||
        is_within(path, "data.test"))
      continue;
    const Config own(write_spec(trained, SpecScope::model));
    if (settled(own.with_assignment(assignment)) != settled(own)) throw too_late_to_set(assignment);
  }
}

Path default_model_path(const BaseRequest& request, const Spec& spec) {
  return spec.output.value_or(with_suffix(request.config.value_or("model").stem(), ".safetensors"));
}

std::optional<Source> given_source(const BaseRequest& request) {
  if (request.columns != nullptr) return Source{.file = {}, .columns = request.columns};
  if (request.data) return Source{*request.data, request.labels.value_or("")};
  if (request.labels)
    throw Error(Failure::usage, "--labels has no images to go with", "add --data FILE");
  return std::nullopt;
}

std::optional<Source> history_source(const ModelRequest& request) {
  if (request.history_columns != nullptr)
    return Source{.file = {}, .columns = request.history_columns};
  return request.history ? std::optional(Source{*request.history}) : std::nullopt;
}

std::string source_name(const Source& source) {
  if (source.columns != nullptr) return "the table";
  return source.file == "-" ? "standard input" : source.file.filename().string();
}

}  // namespace vnet::commands
