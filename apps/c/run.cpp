#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "vnet/commands/result_json.hpp"

#include "boundary.hpp"
#include "commands.hpp"

namespace vnet::c {
namespace {

void report_progress(vnet_callback callback, const commands::Progress& progress, void* context) {
  const std::string phase(progress.phase);
  const vnet_progress told{phase.c_str(), std::min(progress.share, 1.0), context};
  try {
    if (callback(&told) != 0) throw Cancelled();
  } catch (...) {
    // A Python before 3.14 that is shutting down ends a daemon thread in its callback, by unwinding
    // the stack without a C++ exception. Stopping that aborts the process, so wait for the exit.
    while (!std::current_exception()) std::this_thread::sleep_for(std::chrono::hours(1));
    throw;
  }
}

// These bear on the result, so a host that shows no notices should still show them.
std::vector<std::string> doubts_in(const Notes& notes) {
  std::vector<std::string> texts;
  for (const Notes::Finding& finding : notes.all()) {
    if (finding.level == Notes::Level::warning || finding.is_caveat ||
        finding.about.topic == Topic::left_out || finding.about.topic == Topic::leak)
      texts.push_back(finding.text);
  }
  return texts;
}

std::string failed_gate(std::span<const Verdict> verdicts) {
  const auto failed = std::ranges::find(verdicts, false, &Verdict::passed);
  if (failed == verdicts.end()) return "";
  return fmt::format("the requirement {} failed: the value is {:.6g}", failed->rule, failed->value);
}

const Outcome& outcome_in(const vnet_result* result) { return required(result, "result")->outcome; }

}  // namespace

extern "C" {

vnet_status vnet_run(const char* command, const char* request, const vnet_input* inputs,
                     size_t input_count, vnet_callback callback, void* context,
                     vnet_result** result) {
  std::string failure;
  const vnet_status status = create(result, "result", [&] {
    const Command perform = command_called(required(command, "command"));
    Arguments arguments(command, required(request, "request"),
                        span_of(inputs, input_count, "inputs"));
    Caller caller;
    arguments.take("threads", caller.device.threads);
    if (callback != nullptr)
      caller.progress = [=](const auto& progress) { report_progress(callback, progress, context); };

    auto made = std::make_unique<vnet_result>(perform(arguments, caller), caller.notes);
    failure = failed_gate(made->outcome.verdicts);
    return made;
  });
  if (failure.empty()) return status;
  return fail(VNET_GATE_FAILED, failure, "see to the model, or leave the requirement out");
}

vnet_status vnet_result_json(const vnet_result* result, const char** json) {
  return guarded([&] { *required(json, "json") = required(result, "result")->json.c_str(); });
}

vnet_status vnet_result_array(const vnet_result* result, const char* name, const double** values,
                              size_t* rows, size_t* columns) {
  return guarded([&] {
    const auto& arrays = outcome_in(result).arrays;
    const auto found = arrays.find(required(name, "name"));
    if (found == arrays.end()) {
      std::vector<std::string> names;
      for (const auto& [known, array] : arrays) names.push_back(known);
      throw Error(Failure::usage, "the result has no array " + quote(name),
                  names.empty() ? "read its JSON" : suggest(name, names));
    }
    const Matrix& matrix = found->second;
    *required(values, "values") = matrix.values.data();
    *required(rows, "rows") = matrix.values.size() / matrix.columns;
    *required(columns, "columns") = matrix.columns;
  });
}

vnet_status vnet_result_model(const vnet_result* result, vnet_model** model) {
  return create(model, "model", [&] {
    const Outcome& outcome = outcome_in(result);
    if (!outcome.model)
      throw Error(Failure::usage, "the result has no model", "take that of train or shrink");
    return std::make_unique<vnet_model>(*outcome.model, outcome.importance_rows);
  });
}

void vnet_result_free(vnet_result* result) { delete result; }

}  // extern "C"
}  // namespace vnet::c

vnet_result::vnet_result(vnet::c::Outcome own, const vnet::Notes& notes) : outcome(std::move(own)) {
  vnet::commands::add_findings(outcome.json, notes);
  outcome.json["doubts"] = vnet::c::doubts_in(notes);
  for (const auto& [name, array] : outcome.arrays) outcome.json["arrays"].push_back(name);
  if (outcome.model) outcome.json["has_model"] = true;
  json = vnet::compact_json(outcome.json);
}
