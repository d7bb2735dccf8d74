#pragma once

#include "vnet/fit/search/strategy.hpp"

namespace vnet {

/// Tries the recipe's settings on all folds for as long as there is time, and blends the best.
class WithinBudget final : public Strategy {
 public:
  WithinBudget(SharedPrepared prepared, const Deadline& deadline)
      : prepared_(std::move(prepared)), spec_(prepared_->spec), deadline_(deadline) {}

  [[nodiscard]] std::optional<Proposal> propose() override;
  void learn(const Outcome& outcome) override;
  [[nodiscard]] std::string score_name() const override;
  [[nodiscard]] bool goes_on(double seconds_to_go) const override;

 private:
  [[nodiscard]] double seconds_to_train() const { return deadline_.left() - 2 * blending_seconds_; }

  SharedPrepared prepared_;
  Spec spec_;
  Deadline deadline_;
  std::vector<SharedFitted> candidates_;
  double held_bytes_ = 0;  // The candidates take so much memory.
  std::size_t tried_ = 0;
  std::size_t dropped_in_a_row_ = 0;
  std::size_t blended_ = 0;  // candidates, when it last did
  bool is_blending_ = false;
  double blending_seconds_ = 0;
  Stopwatch since_blending_;
};

}  // namespace vnet
