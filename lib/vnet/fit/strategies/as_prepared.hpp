#pragma once

#include "vnet/fit/search/strategy.hpp"

namespace vnet {

/// Trains the prepared spec. If its members are only candidates, the best blend of them follows.
class AsPrepared final : public Strategy {
 public:
  explicit AsPrepared(const SharedPrepared& prepared);

  [[nodiscard]] std::optional<Proposal> propose() override { return next_; }
  void learn(const Outcome& outcome) override;

 private:
  std::optional<Proposal> next_;
};

}  // namespace vnet
