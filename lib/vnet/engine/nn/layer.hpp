#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/engine/compute/route.hpp"

namespace vnet {

class Program;
struct Signal;
class TensorSource;

enum class Mode : std::uint8_t { training, inference };

struct Parameter {
  std::string name;
  Tensor value;
  Tensor gradient{};        ///< Of the last `backward`.
  bool trainable = true;    ///< Else it is saved, but no optimizer changes it.
  bool statistic = false;   ///< Measured, not learned, and so not counted among the parameters.
  bool transposed = false;  ///< Held as (outputs, inputs), as PyTorch does.
  float rate_factor = 1;    ///< Multiplies the optimizer's learning rate.
  /// If not empty, its shape: `value` is then unused, and a model's shared weights hold the values.
  std::vector<std::size_t> shared_shape{};
  bool is_sparse = false;  ///< A table of which a step changes only the rows that it looks up.

  bool is_hidden_matrix = false;  ///< The weights of an affine layer other than the last.

  /// Between which training keeps each value.
  struct Bounds {
    Tensor low, high;
  };
  std::optional<Bounds> bounds{};

  [[nodiscard]] std::vector<std::size_t> shape() const;
};

/// A parameter under its name in a whole network, such as `2.weights`.
struct NamedParameter {
  std::string name;
  Parameter* parameter;
};

/// How much the output moves with one of the network's inputs.
struct InputSlope {
  std::size_t input;
  float slope;
};

/// Where a layer stands in a network.
struct Site {
  std::size_t inputs = 0;
  std::uint64_t seed = 0;            ///< This layer's own.
  std::string place = "the layer";   ///< For messages: `layers[2]`.
  std::string source = "the input";  ///< For messages: what gives the inputs.
  const Tensors* saved = nullptr;    ///< If present, parameters come from here instead of chance.
  std::string prefix{};              ///< Of this layer's names in `saved`.
  bool nested = false;          ///< Whether `place` is within a network, and not the whole of one.
  std::vector<Route> routes{};  ///< What each input is, for a layer that reads the data itself.
  const TensorSource* shared = nullptr;  ///< As `saved`, but the layers keep only the shapes.
  std::size_t target_encodings = 0;      ///< So many of the last `routes` are target encodings.
  /// Of the inputs that say how far a number is beyond its range.
  std::vector<InputSlope> trends{};
  /// An input that a whole network adds to its outputs, and hides from its layers.
  std::optional<std::size_t> offset{};
  bool is_output_layer = false;  ///< Whether it is the last affine layer of a whole network.
};

/// A step of a network. To write your own, derive from ArrayLayer.
class Layer {
 public:
  Layer();
  Layer(Layer&& other) noexcept;
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  Layer& operator=(Layer&& other) noexcept;
  virtual ~Layer();

  /// As configs name it.
  [[nodiscard]] virtual std::string type() const = 0;

  /// Runs the layer on its own. The first call builds it for the width of `inputs`.
  Array forward(const Array& inputs, Mode mode = Mode::training);
  /// After a training `forward`: stores the gradients and returns `dinputs`. Updates nothing.
  const Array& backward(const Array& dvalues);
  [[nodiscard]] const Array& dinputs() const { return dinputs_; }

  /// Copies of all parameters, and of the trainable ones' gradients, by name.
  [[nodiscard]] Tensors state_dict();
  [[nodiscard]] Tensors grads();
  [[nodiscard]] virtual std::vector<NamedParameter> parameters();

  /// Makes the parameters, unless that was done before, and returns the number of outputs.
  std::size_t build(const Site& site);
  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  [[nodiscard]] std::size_t outputs() const { return outputs_; }

  /// Adds the forward and backward operations of a built layer to a program.
  virtual Signal lower(Program& program, const Signal& input) = 0;

 protected:
  using Initializer = std::function<void(Tensor&)>;

  /// Checks the site, declares the parameters and returns the number of outputs.
  virtual std::size_t configure(const Site& site) = 0;
  /// The width of the input, if the layer knows it before it sees one.
  [[nodiscard]] virtual std::optional<std::size_t> stated_inputs() const { return std::nullopt; }

  /// Whether it works on its own parameters' values, and so cannot leave them to shared weights.
  [[nodiscard]] virtual bool computes_on_host() const { return false; }

  /// The reference stays valid for the layer's life, moves included.
  Parameter& declare(const Site& site, const std::string& name,
                     const std::vector<std::size_t>& shape, const Initializer& initialize);
  Parameter& declare(const Site& site, const std::string& name,
                     const std::vector<std::size_t>& shape, float initial_value);
  /// For accessors that may be called before the first `forward`.
  void build_if_stated();

 private:
  struct Standalone;

  std::list<Parameter> parameters_;
  std::size_t inputs_ = 0;
  std::size_t outputs_ = 0;
  std::uint64_t forward_calls_ = 0;
  Array dinputs_;
  std::unique_ptr<Standalone> standalone_;
};

/// `(784, 128)`
[[nodiscard]] std::string shape_text(const Tensor& tensor);

}  // namespace vnet
