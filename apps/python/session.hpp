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

/// Values in rows of equal length.
struct Rectangle {
  std::size_t width;
  std::vector<double> values{};
};

struct TrainingTables {
  const DataColumns& train;
  const DataColumns* validation;
};

struct Training {
  Model model;
  Scores scores;
  Scores importances;
  Rectangle out_of_fold;  ///< For every row of the table, with NaN where it has none.
};

[[nodiscard]] Training train_on(const TrainingTables& tables, const Config& config,
                                std::optional<double> seconds, Caller& caller);

/// A model at work on tables in memory. Several threads may share one.
class Session {
 public:
  explicit Session(Model model) : model_(std::move(model)), inference_(model_.data()) {}

  [[nodiscard]] const Model& model() const { return model_; }

  /// Each row has its prediction, the index of its class or -1, and with a level each target's
  /// bounds.
  [[nodiscard]] Rectangle predict(const DataColumns& columns, std::optional<double> level,
                                  Caller& caller);

  /// Each row has, output by output, the derivatives by the columns of numbers.
  [[nodiscard]] Rectangle derivatives(const DataColumns& columns,
                                      const std::optional<std::string>& output, Caller& caller);

  [[nodiscard]] Rectangle hidden(const DataColumns& columns, Caller& caller);

  /// Each row has the index of its output, its base, its output and its effects.
  [[nodiscard]] Rectangle explain(const DataColumns& columns, const ExplainOptions& options,
                                  const DataColumns* background, Caller& caller);

 private:
  Model model_;
  Inference inference_;  // kept, since making a runner takes longer than scoring a row
};

}  // namespace vnet::python
