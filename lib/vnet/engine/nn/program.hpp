#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "vnet/engine/cluster/ranks.hpp"
#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/compute/operations.hpp"
#include "vnet/engine/nn/parameters.hpp"

namespace vnet {

/// What flows between two layers.
struct Signal {
  Matrix values;
  Matrix gradient;          ///< Empty if nothing before this point learns.
  bool disposable = false;  ///< Whether the next layer may overwrite the values.
};

/// A network as two fixed lists of back-end operations, with all the memory that they work on.
/// Layers add to it in forward order. Once sealed, running it allocates nothing.
class Program {
 public:
  struct Options {
    Mode mode = Mode::inference;
    std::size_t capacity = 0;  ///< The most samples in a step.
    bool updates = false;      ///< Whether the backward pass ends with the optimizer's step.
    std::optional<double> clip_norm{};
    std::size_t muon_steps = 0;   ///< If not 0, Muon updates the hidden layers' weights.
    bool differentiates = false;  ///< In inference: whether there is a backward pass to the inputs.
    Ranks* ranks = &alone();      ///< That share each batch, and add up their gradients.
  };
  /// Work that a back end cannot do, given the step's number of samples.
  using HostAction = std::function<void(std::size_t samples)>;
  using Action = std::variant<Operation, HostAction>;

  Program(Parameters& parameters, Options options) : parameters_(&parameters), options_(options) {}

  [[nodiscard]] Parameters& parameters() const { return *parameters_; }
  [[nodiscard]] Mode mode() const { return options_.mode; }
  [[nodiscard]] bool training() const { return options_.mode == Mode::training; }
  [[nodiscard]] std::size_t capacity() const { return options_.capacity; }
  [[nodiscard]] Ranks& ranks() const { return *options_.ranks; }
  /// The samples of this step on all ranks together.
  [[nodiscard]] std::size_t batch() const { return step_.batch(); }
  [[nodiscard]] bool updates() const { return options_.updates; }
  [[nodiscard]] bool goes_backward() const { return training() || options_.differentiates; }

  /// Clipping, ranks and Muon need the gradient itself before any update.
  [[nodiscard]] bool may_update_at_once(const Parameter& parameter) const {
    return options_.updates && !options_.clip_norm && ranks().size() == 1 && !uses_muon(parameter);
  }

  /// The network's own inputs, for a layer that looks back at them.
  [[nodiscard]] const Signal& inputs() const { return inputs_; }
  void set_inputs(const Signal& inputs) { inputs_ = inputs; }

  Matrix new_matrix(std::size_t rows, std::size_t columns);
  Matrix new_batch(std::size_t features) { return new_matrix(features, options_.capacity); }
  Signal new_signal(std::size_t features, bool with_gradient);
  /// For a layer that keeps the width and turns the gradient in place.
  Signal signal_after(const Signal& input, bool may_overwrite);
  /// No later layer reads it. Without a backward pass a later signal may then take its memory, so
  /// that all of an ensemble's members work in the same few cache lines.
  void release(const Signal& signal);

  void forward(Action action) { pending_forward_.push_back(std::move(action)); }
  /// Backward actions run in the reverse of the order in which they are added.
  void backward(Action action) { pending_backward_.push_back(std::move(action)); }
  /// Fuses activations and sums into their neighbouring products and adds the remaining updates.
  void seal();

  void begin(const Step& step);
  void run_forward();
  void run_backward();

  /// Between the host's (samples, features) and a batch.
  void write(const Array& values, Matrix batch) const;
  [[nodiscard]] Array read(Matrix batch, std::size_t samples) const;

 private:
  /// Operations that the back end gets in one call, then perhaps a turn of the host's.
  struct Segment {
    std::vector<Operation> operations;
    HostAction then;
  };

  [[nodiscard]] Matrix signal_values(std::size_t features);
  static std::vector<Segment> fused(std::vector<Action> actions);
  [[nodiscard]] bool uses_muon(const Parameter& parameter) const {
    return options_.muon_steps > 0 && parameter.is_hidden_matrix;
  }

  void add_updates();
  [[nodiscard]] op::Muon muon_for(const Slot& slot);
  [[nodiscard]] op::Clamp clamp_for(const Parameter& parameter, const Parameter::Bounds& bounds);
  void sum_gradients_across_ranks();
  [[nodiscard]] std::optional<op::Embed> lookups_of(const Slot& slot) const;
  void run(const std::vector<Segment>& segments) const;

  Parameters* parameters_;
  Options options_;
  Signal inputs_;
  std::vector<Buffer> buffers_;
  std::vector<Matrix> released_;
  std::vector<Action> pending_forward_;
  std::vector<Action> pending_backward_;
  std::vector<Segment> forward_;
  std::vector<Segment> backward_;
  std::vector<Operation> updates_;
  Step step_;
};

}  // namespace vnet
