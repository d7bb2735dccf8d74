#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/data/features/encoder.hpp"
#include "vnet/use/explain/shortcut.hpp"
#include "vnet/use/runner.hpp"

namespace vnet {

/// A row as explanations handle it.
struct Subject {
  std::vector<float> inputs;
  std::vector<double> values;  ///< A number or a code for each feature.
};

[[nodiscard]] std::vector<Subject> subjects_of(const Table& table, const Encoder& encoder);

/// Takes a row that is already encoded, with the values that its inputs still tell.
[[nodiscard]] Subject subject_at(const Dataset& data, std::size_t row,
                                 std::span<const Feature> features);

/// The rows of the model's profile. Refuses a model that has none.
[[nodiscard]] std::vector<Subject> background_of(const Encoder& encoder);

/// A sample of a source's rows, in place of those.
[[nodiscard]] std::vector<Subject> read_background(const Source& source, const Encoder& encoder,
                                                   const DataSpec& data, Notes& notes);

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
  /// Lists the features of each player.
  using Players = std::vector<std::vector<std::size_t>>;

  /// The runner and the background must outlive it. Without players, each column is one.
  Explainer(Runner& runner, std::span<const Subject> background, const ExplainOptions& options,
            Players players = {});

  [[nodiscard]] Explanation explain(const Subject& subject);

 private:
  class Walk;

  [[nodiscard]] Array outputs_of(std::span<const Subject> subjects);
  [[nodiscard]] double additive(const Array& outputs, std::size_t row, std::size_t index) const;

  Runner* runner_;
  std::span<const Subject> background_;
  Players players_;
  std::optional<std::size_t> output_;
  std::size_t rounds_;  // A round tries an order and its reverse, from one background row.
  Link link_;
  InputLayout layout_;
  Array background_outputs_;
  std::unique_ptr<Shortcut> shortcut_;  // Wide rows use this in place of the batch.
  Dataset batch_;
};

}  // namespace vnet
