#include "vnet/use/export/graph.hpp"

#include <algorithm>

namespace vnet::onnx_graph {

struct Value::Expression {
  std::variant<Constant, Node> source;
  Values operands;
  std::string name{};  // This is set once a graph has taken the source.
};

Value::Value(std::variant<Constant, Node> source, Values operands)
    : expression_(
          std::make_shared<Expression>(Expression{std::move(source), std::move(operands)})) {}

Value node(std::string type, Values operands, std::vector<Attribute> attributes) {
  return Value(Node{std::move(type), {}, "", std::move(attributes)}, std::move(operands));
}

Value Value::cast(Type type) const {
  return node("Cast", {*this}, {{"to", static_cast<std::int64_t>(type)}});
}

Value Value::columns(Integers indices) const {
  return node("Gather", {*this, std::move(indices)}, {{"axis", 1}});
}

// Inputs are named by the user's columns, which may be called anything.
std::string Graph::unused(std::string name) const {
  while (name.empty() || input_names_.contains(name)) name += '_';
  return name;
}

const std::string& Graph::add(const Value& value) {
  auto& [source, operands, name] = *value.expression_;
  if (!name.empty()) return name;
  Node* const own = std::get_if<Node>(&source);
  for (const Value& operand : std::exchange(operands, {})) own->inputs.push_back(add(operand));
  name = unused("vnet/" + std::to_string(nodes.size() + constants.size()));
  if (own != nullptr) {
    nodes.emplace_back(std::move(*own)).output = name;
  } else {
    constants.emplace_back(std::get<Constant>(std::move(source))).name = name;
  }
  return name;
}

Value Graph::input(Port port) {
  Value value(Node{});
  value.expression_->name = port.name = unused(port.name);
  input_names_.insert(port.name);
  inputs.push_back(std::move(port));
  return value;
}

void Graph::output(Port port, const Value& value) {
  port.name = unused(port.name);
  nodes.push_back({"Identity", {add(value)}, port.name, {}});
  outputs.push_back(std::move(port));
}

std::int64_t Matrices::add(Value matrix, std::size_t columns) {
  matrices_.push_back(std::move(matrix));
  return std::exchange(columns_, columns_ + static_cast<std::int64_t>(columns));
}

Value Matrices::pick(Integers order) const {
  const bool as_it_is = std::ssize(order) == columns_ && std::ranges::is_sorted(order);
  return as_it_is ? side_by_side(matrices_) : side_by_side(matrices_).columns(std::move(order));
}

}  // namespace vnet::onnx_graph
