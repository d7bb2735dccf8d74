#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// An ONNX graph as plain data.
namespace vnet::onnx_graph {

using Integers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;

/// The values of ONNX's TensorProto.DataType.
enum class Type : std::uint8_t { float32 = 1, int64 = 7, text = 8, float64 = 11 };

struct Constant {
  std::string name;
  Integers shape;
  std::variant<std::vector<float>, std::vector<double>, Integers, Texts> values;
};

using Attribute = std::pair<std::string, std::variant<std::int64_t, float, Integers, Texts>>;

struct Node {
  std::string type;
  Texts inputs;
  std::string output;
  std::vector<Attribute> attributes;
};

/// An input or output of (rows), or of (rows, columns) if `columns` is not 0.
struct Port {
  std::string name;
  Type type;
  std::size_t columns = 0;
};

class Graph {
 public:
  std::vector<Port> inputs, outputs;
  std::vector<Constant> constants;
  std::vector<Node> nodes;
  std::vector<std::pair<std::string, std::string>> metadata;

  /// All inputs must be added before anything else. These return the name that the value has.
  std::string input(Port port);
  void output(Port port, const std::string& value);
  std::string apply(std::string type, Texts operands, std::vector<Attribute> attributes = {});
  std::string cast(const std::string& value, Type type);
  /// The given columns of a matrix, as a matrix.
  std::string columns(const std::string& matrix, Integers indices);

  /// Of one dimension, unless a shape is given.
  template <class Element>
  std::string constant(std::vector<Element> values, Integers shape = {}) {
    if (shape.empty()) shape = {std::ssize(values)};
    return constants.emplace_back(Constant{fresh_name(), std::move(shape), std::move(values)}).name;
  }

  template <class Element>
  std::string scalar(Element value) {
    return constants.emplace_back(Constant{fresh_name(), {}, std::vector{value}}).name;
  }

 private:
  [[nodiscard]] std::string unused(std::string name) const;
  std::string fresh_name();
};

/// Matrices that are joined side by side, to have their columns put in another order.
class Blocks {
 public:
  /// Returns the index of its first column.
  std::int64_t add(std::string matrix, std::size_t columns);
  [[nodiscard]] std::string pick(Graph& graph, Integers order) const;

 private:
  Texts matrices_;
  std::int64_t columns_ = 0;
};

}  // namespace vnet::onnx_graph
