#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "vnet/use/explain/explainer.hpp"
#include "vnet/use/inference.hpp"
#include "vnet/use/predict/prediction.hpp"

namespace vnet {

/// Explainers for the threads of an inference, which must outlive it.
class ExplainerPool {
 public:
  /// Without a source, the background is the model's own.
  ExplainerPool(Inference& inference, const std::optional<Source>& background, const DataSpec& data,
                ExplainOptions options, Notes& notes, std::size_t threads = 0);

  /// Passes on the explanations in order, a few rows at a time, with the index of the first.
  void explain(std::span<const Subject> subjects,
               const std::function<void(std::size_t, std::span<const Explanation>)>& take);

 private:
  struct Worker {
    Inference::Lease lease;
    Explainer explainer;

    explicit Worker(const ExplainerPool& pool)
        : lease(*pool.inference_), explainer(lease.runner(), pool.background_, pool.options_) {}
  };

  Inference* inference_;
  std::vector<Subject> background_;
  ExplainOptions options_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

struct ExplanationJob {
  PredictionJob rows{};
  ExplainOptions options{};
  std::optional<Source> background{};
  std::size_t top = 0;  ///< If not 0, so many reasons stand in place of all effects.
  Direction direction = Direction::free;  ///< In which those reasons move the output.
  bool is_summary = false;
};

/// Streams a file through a model, as `predict` does. Returns the number of rows.
std::size_t explain(const ModelData& model, const ExplanationJob& job, const Device& device,
                    const std::function<void(std::string_view)>& write, Notes& notes);

}  // namespace vnet
