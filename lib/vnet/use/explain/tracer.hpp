#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "vnet/use/explain/subject.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// Lists the features of each player. A player's features change together.
using Players = std::vector<std::vector<std::size_t>>;

/// A way from a background row, through mixtures of that row and the subject.
struct Walk {
  /// A player goes over to the other row's values.
  struct Turn {
    std::uint32_t player;  ///< This is a place in `players`.
    bool is_scored = true;
  };

  std::size_t start;  ///< This is a place in the background.
  RowList players;    ///< These differ between the two rows.
  std::vector<Turn> turns{};
};

/// Scores the rows along walks by one member of a model.
class Tracer {
 public:
  Tracer() = default;
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  virtual ~Tracer() = default;

  /// The subject must outlive the walks that lead to it.
  virtual void aim_at(const Subject& subject) = 0;
  /// `take` gets the outputs after the turns that are scored, in order and a batch at a time.
  void trace(std::span<const Walk> walks, const std::function<void(const Array&)>& take);

 private:
  virtual void start(const Walk& walk) = 0;
  /// Returns the row as `scorer` takes it.
  virtual std::span<const float> turn(const Walk& walk, std::uint32_t player, bool joins) = 0;
  virtual Scorer& scorer() = 0;

  Dataset batch_;
};

/// This one suits every model. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Tracer> trace_whole_rows(Runner& runner, std::size_t member,
                                                       std::span<const Subject> background,
                                                       const Players& players);

}  // namespace vnet
