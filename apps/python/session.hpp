#pragma once

#include <optional>
#include <vector>

#include "vnet/commands/caller.hpp"
#include "vnet/fit/finish/finish.hpp"
#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/inference.hpp"

namespace vnet::python {

using commands::Caller;

/// Values in rows of equal length.
struct Rectangle {
  std::size_t width;
  std::vector<double> values{};
};

/// A copy of a few encoded rows, so that importances can wait until someone asks for them.
[[nodiscard]] Rows sample_for_importances(const Trained& trained);

/// Has a row for every row of the training table, with NaN where no fold held it out.
[[nodiscard]] Rectangle out_of_fold_of(const Trained& trained);

/// A model at work on tables in memory. Several threads may share one.
class Session {
 public:
  explicit Session(Model model) : model_(std::move(model)), inference_(model_.data()) {}

  [[nodiscard]] const Model& model() const { return model_; }

  /// Each row has its prediction, the index of its class or -1, and with a level each target's
  /// bounds.
  [[nodiscard]] Rectangle predict(const DataColumns& columns, Caller& caller,
                                  std::optional<double> level);

  /// Each row has, output by output, the derivatives by the columns of numbers.
  [[nodiscard]] Rectangle derivatives(const DataColumns& columns, Caller& caller,
                                      const std::optional<std::string>& output);

  [[nodiscard]] Rectangle hidden(const DataColumns& columns, Caller& caller);

  /// Each row has the index of its output, its base, its output and its effects.
  [[nodiscard]] Rectangle explain(const DataColumns& columns, const ExplainOptions& options,
                                  const DataColumns* background, Caller& caller);

 private:
  Model model_;
  Inference inference_;  // kept, since making a runner takes longer than scoring a row
};

}  // namespace vnet::python
