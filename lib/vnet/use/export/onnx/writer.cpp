// A Graph in ONNX's own protobuf messages.

#include <onnx/onnx_pb.h>

#include <climits>

#include "vnet/use/export/onnx/entry.hpp"

namespace vnet::onnx_graph {
namespace {

// The newest that Debian 12's ONNX knows.
constexpr int opset = 17;
constexpr int ml_opset = 3;
constexpr int ir_version = 8;
constexpr const char* ml_domain = "ai.onnx.ml";

template <class Number>
void set_values(onnx::TensorProto& tensor, const std::vector<Number>& values) {
  tensor.set_data_type(std::is_same_v<Number, float>    ? onnx::TensorProto::FLOAT
                       : std::is_same_v<Number, double> ? onnx::TensorProto::DOUBLE
                                                        : onnx::TensorProto::INT64);
  tensor.set_raw_data(
      std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)));
}

void set_values(onnx::TensorProto& tensor, const Texts& values) {
  tensor.set_data_type(onnx::TensorProto::STRING);
  for (const std::string& value : values) tensor.add_string_data(value);
}

void set_value(onnx::AttributeProto& attribute, std::int64_t value) {
  attribute.set_type(onnx::AttributeProto::INT);
  attribute.set_i(value);
}

void set_value(onnx::AttributeProto& attribute, float value) {
  attribute.set_type(onnx::AttributeProto::FLOAT);
  attribute.set_f(value);
}

void set_value(onnx::AttributeProto& attribute, const Integers& values) {
  attribute.set_type(onnx::AttributeProto::INTS);
  for (const std::int64_t value : values) attribute.add_ints(value);
}

void set_value(onnx::AttributeProto& attribute, const Texts& values) {
  attribute.set_type(onnx::AttributeProto::STRINGS);
  for (const std::string& value : values) attribute.add_strings(value);
}

void describe(onnx::ValueInfoProto& info, const Port& port) {
  info.set_name(port.name);
  auto& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(port.type));
  tensor.mutable_shape()->add_dim()->set_dim_param("rows");
  if (port.columns > 0)
    tensor.mutable_shape()->add_dim()->set_dim_value(static_cast<std::int64_t>(port.columns));
}

void describe(onnx::NodeProto& message, const Node& node) {
  message.set_op_type(node.type);
  if (node.type == "LabelEncoder") message.set_domain(ml_domain);
  for (const std::string& input : node.inputs) message.add_input(input);
  message.add_output(node.output);
  for (const auto& [name, value] : node.attributes) {
    onnx::AttributeProto& attribute = *message.add_attribute();
    attribute.set_name(name);
    std::visit([&](const auto& typed) { set_value(attribute, typed); }, value);
  }
}

onnx::ModelProto model_of(const Graph& graph) {
  onnx::ModelProto model;
  model.set_ir_version(ir_version);
  model.set_producer_name("vnet");
  model.add_opset_import()->set_version(opset);
  if (std::ranges::count(graph.inputs, Type::text, &Port::type) > 0) {
    auto& import = *model.add_opset_import();
    import.set_domain(ml_domain);
    import.set_version(ml_opset);
  }
  for (const auto& [key, value] : graph.metadata) {
    auto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }

  onnx::GraphProto& message = *model.mutable_graph();
  message.set_name("vnet");
  for (const Port& port : graph.inputs) describe(*message.add_input(), port);
  for (const Port& port : graph.outputs) describe(*message.add_output(), port);
  for (const Node& node : graph.nodes) describe(*message.add_node(), node);
  for (const Constant& constant : graph.constants) {
    onnx::TensorProto& tensor = *message.add_initializer();
    tensor.set_name(constant.name);
    for (const std::int64_t extent : constant.shape) tensor.add_dims(extent);
    std::visit([&](const auto& values) { set_values(tensor, values); }, constant.values);
  }
  return model;
}

}  // namespace
}  // namespace vnet::onnx_graph

bool vnet_write_onnx(const vnet::onnx_graph::Graph& graph, std::string& bytes) {
  const onnx::ModelProto model = vnet::onnx_graph::model_of(graph);
  return model.ByteSizeLong() <= INT_MAX && model.SerializeToString(&bytes);
}
