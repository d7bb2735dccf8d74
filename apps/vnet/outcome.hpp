#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/data/dataset/rows.hpp"
#include "vnet/model/metrics/estimates.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/use/evaluate/importance.hpp"
#include "vnet/use/runner.hpp"

#include "arguments.hpp"
#include "console.hpp"

// The end that `train`, `eval` and `cv` share: scores, gates and the exit code.
namespace vnet::app {

inline constexpr int exit_gate_failed = 1;

/// For a command that scores one kind of rows, whose prefix is `own`: the gates of `--require`, and
/// those of the config that are about no other rows.
[[nodiscard]] std::vector<Requirement> held_out_gates(const Arguments& arguments,
                                                      std::vector<Requirement> gates,
                                                      std::string_view own,
                                                      std::string_view command);

/// With `--strict`, adds a verdict on the warnings so far.
void judge_warnings(const Arguments& arguments, const Notes& notes, std::vector<Verdict>& verdicts);

[[nodiscard]] bool all_passed(std::span<const Verdict> verdicts);

/// For a line of progress: the loss and the first metric.
[[nodiscard]] std::string first_scores(const Scores& scores);
[[nodiscard]] Json scores_json(const Scores& scores);
/// Adds `intervals` and `naive`.
void add_estimates(Json& json, const Estimates& estimates);
/// Adds `importances`, if they were computed.
void add_importances(Json& json, const std::optional<Importances>& importances);
[[nodiscard]] Json verdicts_json(std::span<const Verdict> verdicts);
[[nodiscard]] std::string verdicts_text(std::span<const Verdict> verdicts, const Console& console);

/// Repeats the caveats, which progress lines may have scrolled away.
[[nodiscard]] std::string caveats_text(Console& console);

/// Shows how far it is on a terminal.
[[nodiscard]] Importances importances_with_progress(Runner& runner, const Rows& rows,
                                                    Console& console);

/// Names each failure on standard error, and returns the exit code.
[[nodiscard]] int conclude(std::span<const Verdict> verdicts, Console& console);

/// Runs `command`. If it fails, the JUnit file says so, so that no earlier result stays in view.
int with_junit_errors(const Arguments& arguments, const char* name,
                      const std::function<int()>& command);

}  // namespace vnet::app
