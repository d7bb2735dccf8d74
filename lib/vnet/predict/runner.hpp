#pragma once

#include <memory>

#include "vnet/metrics/evaluation.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// A model loaded into a back end. One serves one thread at a time.
class Runner {
 public:
  /// `model` must outlive it.
  Runner(const ModelData& model, const Device& device)
      : model_(&model),
        backend_(make_backend(device)),
        members_(load_members(model.spec, model.preprocessing, model.tensors)),
        parameters_(*backend_, parameters_of(members_), 0),
        scorer_(members_, parameters_, model.spec.training.loss, model.preprocessing.targets) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() = default;

  [[nodiscard]] const ModelData& model() const { return *model_; }
  [[nodiscard]] Members& members() { return members_; }

  [[nodiscard]] Scorer& scorer() { return scorer_; }

  [[nodiscard]] Scored score(const Dataset& data, const RowList& rows) {
    return scorer_.score(data, rows);
  }

  [[nodiscard]] Evaluation evaluate(const Rows& samples, double threshold) {
    Evaluation evaluation(model_->preprocessing.targets, threshold);
    evaluation.add(scorer_, samples);
    return evaluation;
  }

 private:
  const ModelData* model_;
  std::unique_ptr<Backend> backend_;
  Members members_;
  Parameters parameters_;
  Scorer scorer_;
};

}  // namespace vnet
