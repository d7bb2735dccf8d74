#pragma once

#include <memory>

#include "vnet/model/model_data.hpp"
#include "vnet/train/metrics.hpp"

namespace vnet {

/// A model loaded into a back end. One serves one thread at a time.
class Runner {
 public:
  /// `model` must outlive it.
  Runner(const ModelData& model, const Device& device)
      : model_(&model),
        backend_(make_backend(device)),
        network_(load_network(model.spec, model.preprocessing, model.tensors)),
        parameters_(*backend_, network_.parameters(), 0),
        scorer_(network_, parameters_, model.spec.training.loss, model.preprocessing.targets) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() = default;

  [[nodiscard]] const ModelData& model() const { return *model_; }
  [[nodiscard]] Sequential& network() { return network_; }

  [[nodiscard]] Scored score(const Dataset& data, const RowList& rows) {
    return scorer_.score(data, rows);
  }

  [[nodiscard]] Evaluation evaluate(const Samples& samples, double threshold) {
    return {model_->preprocessing.targets, score(*samples.data, samples.rows), samples, threshold};
  }

 private:
  const ModelData* model_;
  std::unique_ptr<Backend> backend_;
  Sequential network_;
  Parameters parameters_;
  Scorer scorer_;
};

}  // namespace vnet
