#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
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
  /// With so many columns, each call may have another count of them.
  static constexpr std::size_t any_width = SIZE_MAX;

  std::string name;
  Type type;
  std::size_t columns = 0;
};

/// A tensor, as the expression that gives it. Its nodes join a graph once an output needs them, so
/// their order does not depend on the order in which a compiler evaluates operands.
class Value {
 public:
  Value() = default;
  /// A constant of one dimension, unless a shape is given.
  template <class Element>
  Value(std::vector<Element> values, Integers shape = {})  // NOLINT(google-explicit-constructor)
      : Value(Constant{"", shape.empty() ? Integers{std::ssize(values)} : std::move(shape),
                       std::move(values)}) {}
  /// A scalar, which must have the type of the tensor that it is combined with.
  template <class Element>
    requires std::is_arithmetic_v<Element>
  Value(Element scalar)  // NOLINT(google-explicit-constructor)
      : Value(Constant{"", {}, std::vector{scalar}}) {}

  [[nodiscard]] Value cast(Type type) const;
  /// The given columns of a matrix, as a matrix.
  [[nodiscard]] Value columns(Integers indices) const;

  friend Value node(std::string type, std::vector<Value> operands,
                    std::vector<Attribute> attributes);

 private:
  friend class Graph;
  struct Expression;

  explicit Value(std::variant<Constant, Node> source, std::vector<Value> operands = {});

  std::shared_ptr<Expression> expression_;
};

using Values = std::vector<Value>;

/// The result of one of ONNX's operators.
[[nodiscard]] Value node(std::string type, Values operands, std::vector<Attribute> attributes = {});

inline Value operator+(const Value& a, const Value& b) { return node("Add", {a, b}); }
inline Value operator-(const Value& a, const Value& b) { return node("Sub", {a, b}); }
inline Value operator*(const Value& a, const Value& b) { return node("Mul", {a, b}); }
inline Value operator/(const Value& a, const Value& b) { return node("Div", {a, b}); }
[[nodiscard]] inline Value floor(const Value& x) { return node("Floor", {x}); }

template <class Real>
[[nodiscard]] Value clamp(const Value& x, Real low, Real high) {
  return std::isinf(low) && std::isinf(high) ? x : node("Clip", {x, low, high});
}

[[nodiscard]] inline Value side_by_side(const Values& matrices) {
  return matrices.size() == 1 ? matrices.front() : node("Concat", matrices, {{"axis", 1}});
}

/// A constant with an element for each item of a range.
[[nodiscard]] Value constant_for_each(const auto& range, const auto& element_of) {
  std::vector<double> elements;
  for (const auto& item : range) elements.push_back(std::invoke(element_of, item));
  return elements;
}

class Graph {
 public:
  std::vector<Port> inputs, outputs;
  std::vector<Constant> constants;
  std::vector<Node> nodes;
  std::vector<std::pair<std::string, std::string>> metadata;

  /// All inputs must be added before the first output.
  Value input(Port port);
  void output(Port port, const Value& value);

 private:
  [[nodiscard]] std::string unused(std::string name) const;
  const std::string& add(const Value& value);

  std::set<std::string> input_names_;
};

/// Matrices that are joined side by side, to have their columns put in another order.
class Matrices {
 public:
  /// Returns the index of its first column.
  std::int64_t add(Value matrix, std::size_t columns);
  [[nodiscard]] Value pick(Integers order) const;

 private:
  Values matrices_;
  std::int64_t columns_ = 0;
};

}  // namespace vnet::onnx_graph
