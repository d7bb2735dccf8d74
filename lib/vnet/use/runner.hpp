#pragma once

#include <map>
#include <memory>

#include "vnet/model/metrics/evaluation.hpp"
#include "vnet/model/metrics/scorer.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/members.hpp"
#include "vnet/use/internals.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet {

/// A model's networks on a back end, for rows that are encoded. One serves one thread at a time; on
/// the cpu, all share its weights.
class Runner {
 public:
  /// `model` must outlive it.
  Runner(const ModelData& model, const Device& device, ProgressHook progress = {})
      : model_(&model),
        progress_(std::move(progress)),
        backend_(make_backend(device)),
        members_(outline_members(model.spec, model.preprocessing, *model.weights)),
        parameters_(*backend_, parameters_of(members_), *model.weights),
        scorer_(members_, parameters_, model.spec.training.loss, model.targets(),
                member_weights(model.spec), OutputFrames(model.preprocessing)) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() = default;

  [[nodiscard]] const ModelData& model() const { return *model_; }
  [[nodiscard]] Members& members() { return members_; }

  [[nodiscard]] Scorer& scorer() { return scorer_; }
  [[nodiscard]] Scorer& scorer_of(std::size_t member) {
    return member_scorers_
        .try_emplace(member, std::span(members_).subspan(member, 1), parameters_,
                     model_->spec.training.loss, model_->targets(), std::vector<double>(),
                     scorer_.frames())
        .first->second;
  }
  [[nodiscard]] Internals& internals() { return internals_; }

  [[nodiscard]] Predictions predict(const Dataset& data, const RowList& rows) {
    return scorer_.predict(data, rows);
  }

  /// Row by row, the interval of each target around these predictions.
  [[nodiscard]] std::vector<Interval> intervals(const Dataset& data,
                                                std::span<const std::uint32_t> rows,
                                                const Predictions& predictions,
                                                std::span<const double> band_factors) {
    if (band_factors.empty()) return {};
    if (!intervals_) intervals_.emplace(*model_->intervals, model_->preprocessing);
    return intervals_->intervals(data, rows, predictions, band_factors);
  }
  [[nodiscard]] Evaluation evaluate(const Rows& rows, const Thresholds& thresholds,
                                    Reference reference = {}) {
    Evaluation evaluation(model_->targets(), thresholds, reference);
    scorer_.score(rows, evaluation, progress_);
    return evaluation;
  }

 private:
  const ModelData* model_;
  ProgressHook progress_;
  std::unique_ptr<Backend> backend_;
  Members members_;
  Parameters parameters_;
  Scorer scorer_;
  std::map<std::size_t, Scorer> member_scorers_;
  Internals internals_{*model_, members_, parameters_};
  std::optional<IntervalRunner> intervals_;  // once it was needed
};

}  // namespace vnet
