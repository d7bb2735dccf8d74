#pragma once

#include <nlohmann/json.hpp>

#include "vnet/commands/caller.hpp"
#include "vnet/commands/requests.hpp"
#include "vnet/model/metrics/gates.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
struct Trained;
}

// Each command is one function. It throws an Error if it cannot do its work, but a gate that fails
// is part of its result. All ranks must call `train`, `tune` and `cv` together, and only the leader
// gets a result.
namespace vnet::commands {

struct Result {
  Json json{};  ///< What `--json` prints. It is null if the caller wants text.
  /// The result for people. The caveats and the verdicts belong between its two parts.
  std::string text{}, closing{};
  bool has_gates = false;           ///< Whether the command takes gates, and so lists its verdicts.
  std::vector<Verdict> verdicts{};  ///< Those of the gates, the baseline and `strict`.
  std::optional<Model> model{};     ///< The model that `train`, `tune` or `shrink` made.
  std::shared_ptr<const Trained> trained{};  ///< How `train` made it, with the encoded rows.
};

[[nodiscard]] Result run_check(const ConfigRequest& request, Caller& caller);
[[nodiscard]] Result run_init(const ConfigRequest& request, Caller& caller);
[[nodiscard]] Result run_train(const TrainRequest& request, Caller& caller);
[[nodiscard]] Result run_tune(const TuneRequest& request, Caller& caller);
[[nodiscard]] Result run_cv(const CvRequest& request, Caller& caller);
[[nodiscard]] Result run_eval(const EvalRequest& request, Caller& caller);
[[nodiscard]] Result run_predict(const PredictRequest& request, Caller& caller);
[[nodiscard]] Result run_forecast(const ForecastRequest& request, Caller& caller);
[[nodiscard]] Result run_explain(const ExplainRequest& request, Caller& caller);
[[nodiscard]] Result run_drift(const DriftRequest& request, Caller& caller);
[[nodiscard]] Result run_shrink(const ShrinkRequest& request, Caller& caller);
[[nodiscard]] Result run_export(const ExportRequest& request, Caller& caller);
[[nodiscard]] Result run_inspect(const ModelRequest& request, Caller& caller);
[[nodiscard]] Result run_schema(const BaseRequest& request, Caller& caller);

}  // namespace vnet::commands
