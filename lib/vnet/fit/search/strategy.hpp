#pragma once

#include <optional>
#include <string>

#include "vnet/fit/blend.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/fit/search/deadline.hpp"

namespace vnet {

/// Networks that a strategy wants to have trained.
struct Proposal {
  enum class Role : std::uint8_t {
    candidates,  ///< To select among later.
    contender,   ///< A model, which is kept if its score is the best so far.
    model,       ///< The model, whatever came before.
  };

  SharedPrepared prepared;
  Blend blend;
  Role role;
  bool must_end = false;   ///< If it would miss the deadline, it starts anew with fewer epochs.
  bool is_shared = false;  ///< Whether all ranks train it together.
  bool is_checkpointed = true;  ///< Else a resumed run trains it again.
};

/// What became of a proposal.
struct Outcome {
  enum class End : std::uint8_t { finished, dropped, diverged, interrupted };

  End end;
  Blend blend{};         ///< Trained, if it finished.
  double score = 0;      ///< Of a contender.
  bool is_best = false;  ///< So far, of this rank's.
};

/// Decides what a search trains next, and when it has had enough.
class Strategy {
 public:
  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  /// Nothing ends the search.
  [[nodiscard]] virtual std::optional<Proposal> propose() = 0;
  virtual void learn(const Outcome& outcome) = 0;

  /// Of the score that ranks contenders, such as `fold_log_loss`.
  [[nodiscard]] virtual std::string score_name() const { return {}; }
  virtual void epoch_done(const Epoch& /*epoch*/) {}
  /// Asked several times a second, with the seconds that the proposal still needs, once those are
  /// known. False drops it.
  [[nodiscard]] virtual bool goes_on(double /*seconds_to_go*/) const { return true; }
};

}  // namespace vnet
