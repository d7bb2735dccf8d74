#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/use/explain/tracer.hpp"

namespace vnet {

struct ExplainOptions {
  std::optional<std::string> output{};  ///< The class or the target to explain.
  std::size_t samples = 128;            ///< Orders of the columns that are tried for a row.
};

/// What `base`, `output` and the effects are measured in.
[[nodiscard]] std::string unit_of(const Targets& targets, std::optional<std::size_t> output);

struct Explanation {
  std::vector<double> prediction;
  std::size_t index = 0;  ///< The index of the explained output.
  double base = 0;        ///< Its mean over the background.
  double output = 0;
  std::vector<double> effects{};  ///< One for each player. They lead from `base` to `output`.
};

/// The indices of a column's features.
[[nodiscard]] std::vector<std::size_t> features_of(const InputColumn& column);

/// Shapley values, in a game where a player that is absent takes its values from a background row.
/// One serves one thread at a time.
class Explainer {
 public:
  /// The runner and the background must outlive it. Without players, each column is one.
  Explainer(Runner& runner, std::span<const Subject> background, const ExplainOptions& options,
            Players players = {});
  Explainer(const Explainer&) = delete;
  Explainer& operator=(const Explainer&) = delete;
  ~Explainer() = default;

  [[nodiscard]] Explanation explain(const Subject& subject);

 private:
  struct Member {
    std::size_t index;
    double share;  // This is its weight in the model's output.
    std::unique_ptr<Tracer> tracer;
  };
  // What the model and each of its members make of some rows.
  struct Outputs {
    Array whole;
    std::vector<Array> by_member{};
  };
  // One row's explained output. It has no members' if that is not their mean.
  struct Level {
    double whole;
    std::vector<double> by_member{};
  };

  [[nodiscard]] Outputs outputs_of(std::span<const Subject> subjects) const;
  [[nodiscard]] double additive(const Array& outputs, std::size_t row, std::size_t index) const;
  [[nodiscard]] Level level_of(const Outputs& outputs, std::size_t row, std::size_t index) const;
  [[nodiscard]] RowList differing_players(const Subject& start, const Subject& subject) const;
  [[nodiscard]] std::size_t rounds_of(const Member* member) const;
  [[nodiscard]] bool can_enumerate(std::size_t differing, bool by_member) const;
  [[nodiscard]] std::vector<double> trace_whole_model(const Walk& walk, std::size_t index);

  Runner* runner_;
  std::span<const Subject> background_;
  Players players_;
  std::optional<std::size_t> output_;
  double rounds_ = 0;  // A round tries an order and its reverse, from one background row.
  Link link_;
  InputLayout layout_;
  std::vector<Member> members_;
  Outputs background_outputs_;
};

}  // namespace vnet
