#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "vnet/model/model.hpp"
#include "vnet/spec/config.hpp"
#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/inference.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet::python {

/// How a call reaches Python while it works without the GIL.
struct Caller {
  Device device;
  Notes notes;
  /// Gets the name of a phase and the share of it that is done. It throws to stop the work.
  std::function<void(const char*, double)> tick;
};

[[nodiscard]] Model train_on(const DataColumns& columns, const Config& config,
                             std::optional<double> seconds, Caller& caller, Scores& scores);

/// Values in rows of equal length.
struct Rectangle {
  std::size_t width;
  std::vector<double> values{};
};

/// A model at work on tables in memory. Several threads may share one.
class Session {
 public:
  explicit Session(Model model) : model_(std::move(model)), inference_(model_.data()) {}

  [[nodiscard]] const Model& model() const { return model_; }

  /// Each row has its prediction, the index of its class or -1, and with a level each target's
  /// bounds.
  [[nodiscard]] Rectangle predict(const DataColumns& columns, std::optional<double> level,
                                  Caller& caller);

  /// Each row has the index of its output, its base, its output and its effects.
  [[nodiscard]] Rectangle explain(const DataColumns& columns, const ExplainOptions& options,
                                  const DataColumns* background, Caller& caller);

 private:
  Model model_;
  Inference inference_;  // kept, since making a runner takes longer than scoring a row
};

}  // namespace vnet::python
