#pragma once

#include <optional>
#include <string>

#include "vnet/core/files.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/spec/spec.hpp"

#include "arguments.hpp"

// From flags to configs and paths.
namespace vnet::app {

/// `--config` with `--data`, `--target`, `--set` and its short forms applied.
[[nodiscard]] Config training_config(const Arguments& arguments);

/// For `eval` and `predict`: `--config`, if any, with `--set`. Without a config, only the keys that
/// say how a file is read may be set.
[[nodiscard]] Spec scoring_spec(const Arguments& arguments);

/// Refuses a `--set` that the trained model, whose spec this is, contradicts.
void check_assignments(const Arguments& arguments, const Spec& trained);

/// A config that gives this run, with paths that are right for `file`, or anywhere without one.
[[nodiscard]] std::string config_text(Spec spec, const std::optional<Path>& file);

/// `--output`, or else where the config's model goes.
[[nodiscard]] Path output_model_path(const Arguments& arguments, const Spec& spec);

/// `--weights`, or else the config's model.
[[nodiscard]] Path weights_path(const Arguments& arguments, const Spec& spec);

[[nodiscard]] std::optional<Source> given_source(const Arguments& arguments);

/// For the heading of a report.
[[nodiscard]] std::string source_name(const Source& source);

}  // namespace vnet::app
