#pragma once

#include "vnet/commands/requests.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"

// From a request to configs and paths.
namespace vnet::commands {

/// The request's config with all of its overrides applied, and with these gates added. One
/// with errors or slips is refused.
[[nodiscard]] Config training_config(const ConfigRequest& request,
                                     std::span<const std::string> gates);

/// The config of a command that uses a model, with what the request sets. Without a config, only
/// the keys that say how a file is read may be set.
[[nodiscard]] Spec scoring_spec(const BaseRequest& request);

/// Refuses an assignment that the trained model, whose spec this is, contradicts.
void check_assignments(const BaseRequest& request, const Spec& trained);

/// A config that gives this run, with paths that are right for `file`, or anywhere without one.
[[nodiscard]] std::string config_text(Spec spec, const std::optional<Path>& file);

/// Where the config's model is, unless the request names another file.
[[nodiscard]] Path default_model_path(const BaseRequest& request, const Spec& spec);

[[nodiscard]] std::optional<Source> given_source(const BaseRequest& request);

/// What the heading of a report calls the source.
[[nodiscard]] std::string source_name(const Source& source);

/// The rows of `--history`, if there are any.
[[nodiscard]] std::optional<Source> history_source(const ModelRequest& request);

}  // namespace vnet::commands
