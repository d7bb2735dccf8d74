#pragma once

#include <vector>

#include "vnet/fit/search/deadline.hpp"
#include "vnet/fit/search/strategy.hpp"

namespace vnet {

/// Trains on from a model. Its own learning rate would make it forget what it knew, and a small one
/// would learn nothing new, so trials on folds of the new rows choose: the lowest rate that does
/// about as well as the best.
class GentleRate final : public Strategy {
 public:
  GentleRate(SharedPrepared prepared, const Deadline& deadline, Notes& notes);

  [[nodiscard]] std::optional<Proposal> propose() override;
  void learn(const Outcome& outcome) override;
  [[nodiscard]] bool goes_on(double seconds_to_go) const override;

 private:
  struct Trial {
    double factor;
    Blend blend;
  };

  [[nodiscard]] Spec trial_spec() const;
  [[nodiscard]] Blend chosen() const;

  SharedPrepared prepared_;
  Deadline deadline_;
  Notes* notes_;
  double factor_;  // on the parent's rate, for the next trial
  std::vector<Trial> trials_;
  bool tries_more_ = true;
  bool has_proposed_model_ = false;
};

}  // namespace vnet
