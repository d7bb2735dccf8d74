#include "vnet/commands/run.hpp"

#include <fmt/format.h>

#include "vnet/commands/result_json.hpp"
#include "vnet/commands/settings.hpp"
#include "vnet/core/stopwatch.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/model/objective/prediction.hpp"
#include "vnet/report/junit.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet::commands {

Run::Run(const char* command, const BaseRequest& request, Caller& caller)
    : command_(command), request_(request), caller_(caller) {
  files_.reads(request.config);
  caller.notes.progress = [&caller, clock = Stopwatch()](std::string_view phase, double share) {
    constexpr double too_short_to_show = 0.5;
    if (clock.seconds() > too_short_to_show) caller.progress({phase, share});
  };
}

void Run::require_within(const char* flag, std::optional<double> value, double least, double most,
                         const char* wanted) const {
  if (!value || (value >= least && value <= most)) return;
  throw Error(Failure::usage, fmt::format("{}: {} is not {}", flag, *value, wanted),
              fmt::format("see `vnet {} --help`", command_));
}

Result Run::perform(const std::function<Result()>& work) {
  files_.writes(request_.report, "--report", FileKind::report);
  files_.writes(request_.junit, "--junit", FileKind::junit);
  if (caller_.ranks->leads()) files_.check();
  Result result;
  try {
    caller_.device.check();
    result = work();
  } catch (const Error& error) {
    // An earlier run's JUnit file must not stay in view.
    try {
      if (request_.junit && caller_.ranks->leads())
        write_file(*request_.junit, junit_xml(command_, error));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The first failure is the one to report.
    }
    throw;
  }
  if (!caller_.ranks->leads()) return {};
  result.has_gates = has_gates_;
  result.verdicts = verdicts_;
  if (result.json.is_null()) return result;

  if (has_gates_) {
    Json& list = result.json["requirements"] = Json::array();
    for (const auto& [rule, value, passed] : verdicts_)
      list.push_back({{"rule", rule}, {"value", value}, {"passed", passed}});
  }
  if (importances_) add_importances(result.json, importances_->by_column);
  add_findings(result.json, caller_.notes);
  return result;
}

std::vector<Requirement> Run::held_out_gates(std::vector<Requirement> of_config,
                                             std::string_view own) const {
  const auto is_about_other_rows = [own](const Requirement& gate) {
    const std::string prefix = ScoreName(gate.metric).prefix;
    return !prefix.empty() && prefix != own;
  };
  std::vector<Requirement> gates = std::move(of_config);
  std::erase_if(gates, is_about_other_rows);
  for (const std::string& rule : request_.require) {
    if (!is_about_other_rows(gates.emplace_back(Requirement::parse(rule)))) continue;
    throw Error(Failure::usage,
                fmt::format("the requirement {} is about rows that {} does not score", quote(rule),
                            command_),
                "write the metric without " + ScoreName(gates.back().metric).prefix);
  }
  return gates;
}

void Run::judge_warnings() {
  if (!request_.strict) return;
  const std::size_t count = caller_.notes.warnings().size();
  verdicts_.push_back({"warnings<=0 (--strict)", static_cast<double>(count), count == 0});
}

void Run::conclude(std::vector<Verdict> verdicts) {
  has_gates_ = true;
  verdicts_ = std::move(verdicts);
  judge_warnings();
  if (request_.junit && caller_.ranks->leads())
    write_file(*request_.junit, junit_xml(command_, verdicts_));
}

const Importances& Run::importances(Runner& runner, const Rows& rows) {
  return importances_.emplace(permutation_importances(
      runner, rows, [&](double share) { caller_.progress({"importances", share}); }));
}

ModelRun::ModelRun(const char* command, const ModelRequest& request, Caller& caller)
    : Run(command, request, caller), model_request_(request), spec_(scoring_spec(request)) {
  require_within("--threshold", request.threshold, 0, 1, "a number from 0 to 1");
  files().reads_source(history_source(request));
  if (request.model) return;
  if (!request.weights && !request.config && !spec_.output)
    throw Error(Failure::usage, "no model is named",
                "pass --weights FILE, or the --config that trained it");
  weights_ = request.weights.value_or(default_model_path(request, spec_));
  files().reads(weights_);
}

std::string ModelRun::model_name() const {
  return weights_.empty() ? "the model" : weights_.filename().string();
}

Source ModelRun::source(const Error& if_none, const std::optional<Source>& fallback) {
  std::optional<Source> found = given_source(model_request_);
  if (!found) found = fallback;
  if (!found) throw Error(if_none);
  files().reads_source(found);
  files().reads_data_of(spec_);
  return *found;
}

Model ModelRun::load(Record record) const {
  Model model = model_request_.model
                    ? *model_request_.model
                    : Model(decode_model(read_safetensors(weights_), weights_.string(), record));
  check_assignments(model_request_, model.data().spec);
  return model;
}

ModelData ModelRun::load_even_unfinished(Notes& notes) const {
  if (model_request_.model) return load().data();
  const TensorFile file = read_safetensors(weights_);
  std::optional<Checkpoint> checkpoint;
  if (is_sealed(file, SealedKind::checkpoint))
    checkpoint = decode_checkpoint(file, weights_.string());
  // That of an early release holds no preprocessing, and is refused as no model.
  const bool is_unfinished = checkpoint && checkpoint->run;
  ModelData model = is_unfinished ? checkpoint->model() : decode_model(file, weights_.string());
  check_assignments(model_request_, model.spec);
  if (is_unfinished)
    notes.notice({Topic::checkpoint},
                 weights_.string() +
                     " is a checkpoint, so these are the scores of its best weights so far, "
                     "before any calibration or fitted threshold");
  return model;
}

std::optional<History> ModelRun::history_for(const ModelData& model, Caller& caller) const {
  const std::optional<Source> source = history_source(model_request_);
  if (!source) return std::nullopt;
  return take_in_history(model, *source, data_spec_for(model, spec_.data),
                         caller.device.usable_threads(), caller.notes);
}

double ModelRun::threshold_for(const ModelData& model) const {
  if (model_request_.threshold) check_threshold_applies(model.targets(), "--threshold");
  return model_request_.threshold.value_or(model.threshold);
}

}  // namespace vnet::commands
