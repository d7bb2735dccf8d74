#include "vnet/use/export/graph.hpp"

#include <algorithm>

namespace vnet::onnx_graph {

// Inputs are named by the user's columns, which may be called anything.
std::string Graph::unused(std::string name) const {
  while (name.empty() || std::ranges::count(inputs, name, &Port::name) > 0) name += '_';
  return name;
}

std::string Graph::fresh_name() {
  return unused("vnet/" + std::to_string(nodes.size() + constants.size()));
}

std::string Graph::input(Port port) {
  port.name = unused(port.name);
  return inputs.emplace_back(std::move(port)).name;
}

void Graph::output(Port port, const std::string& value) {
  port.name = unused(port.name);
  nodes.push_back({"Identity", {value}, port.name, {}});
  outputs.push_back(std::move(port));
}

std::string Graph::apply(std::string type, Texts operands, std::vector<Attribute> attributes) {
  return nodes
      .emplace_back(Node{std::move(type), std::move(operands), fresh_name(), std::move(attributes)})
      .output;
}

std::string Graph::cast(const std::string& value, Type type) {
  return apply("Cast", {value}, {{"to", static_cast<std::int64_t>(type)}});
}

std::string Graph::columns(const std::string& matrix, Integers indices) {
  return apply("Gather", {matrix, constant(std::move(indices))}, {{"axis", 1}});
}

std::int64_t Blocks::add(std::string matrix, std::size_t columns) {
  matrices_.push_back(std::move(matrix));
  return std::exchange(columns_, columns_ + static_cast<std::int64_t>(columns));
}

std::string Blocks::pick(Graph& graph, Integers order) const {
  const std::string joined =
      matrices_.size() == 1 ? matrices_.front() : graph.apply("Concat", matrices_, {{"axis", 1}});
  const bool as_it_is = std::ssize(order) == columns_ && std::ranges::is_sorted(order);
  return as_it_is ? joined : graph.columns(joined, std::move(order));
}

}  // namespace vnet::onnx_graph
