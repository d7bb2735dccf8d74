#include "vnet/use/export/onnx_file.hpp"

#include <algorithm>
#include <climits>
#include <span>
#include <string_view>

#include "vnet/core/error.hpp"

namespace vnet::onnx_graph {
namespace {

// The newest that Debian 12's ONNX knows.
constexpr int opset = 17;
constexpr int ml_opset = 3;
constexpr int ir_version = 8;
constexpr const char* ml_domain = "ai.onnx.ml";

// Protobuf's wire format. Its own library would tie a wheel to one C++ runtime. The numbers of the
// fields below are those of onnx.proto.
class Message {
 public:
  Message& integer(int field, std::int64_t value) {
    varint(field << 3);
    varint(static_cast<std::uint64_t>(value));
    return *this;
  }

  Message& real(int field, float value) {
    varint(field << 3 | 5);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  Message& text(int field, std::string_view value) {
    varint(field << 3 | 2);
    varint(value.size());
    bytes_ += value;
    return *this;
  }

  Message& nested(int field, const Message& value) { return text(field, value.bytes_); }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }

  std::string bytes_;
};

Message tensor_proto(const Constant& constant) {
  enum Field : std::uint8_t { dims = 1, data_type = 2, string_data = 6, name = 8, raw_data = 9 };
  Message tensor;
  tensor.text(name, constant.name);
  for (const std::int64_t extent : constant.shape) tensor.integer(dims, extent);
  const auto add_values = [&]<class Value>(const std::vector<Value>& values) {
    if constexpr (std::is_same_v<Value, std::string>) {
      tensor.integer(data_type, static_cast<int>(Type::text));
      for (const std::string& value : values) tensor.text(string_data, value);
    } else {
      const Type real = sizeof(Value) == sizeof(float) ? Type::float32 : Type::float64;
      tensor.integer(data_type, static_cast<int>(std::is_integral_v<Value> ? Type::int64 : real));
      tensor.text(raw_data,
                  {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()});
    }
  };
  std::visit(add_values, constant.values);
  return tensor;
}

Message attribute_proto(const Attribute& given) {
  enum Field : std::uint8_t { name = 1, f = 2, i = 3, ints = 8, strings = 9, type = 20 };
  enum Kind : std::uint8_t { one_float = 1, one_int = 2, many_ints = 7, many_strings = 8 };
  Message attribute;
  attribute.text(name, given.first);
  if (const auto* const value = std::get_if<float>(&given.second))
    return attribute.integer(type, one_float).real(f, *value);
  if (const auto* const value = std::get_if<std::int64_t>(&given.second))
    return attribute.integer(type, one_int).integer(i, *value);
  if (const auto* const values = std::get_if<Integers>(&given.second)) {
    for (const std::int64_t value : *values) attribute.integer(ints, value);
    return attribute.integer(type, many_ints);
  }
  for (const std::string& value : std::get<Texts>(given.second)) attribute.text(strings, value);
  return attribute.integer(type, many_strings);
}

Message value_info_proto(const Port& port) {
  constexpr int name = 1, type = 2, tensor_type = 1, elem_type = 1, shape = 2;
  constexpr int dim = 1, dim_value = 1, dim_param = 2;
  Message dims = Message().nested(dim, Message().text(dim_param, "rows"));
  if (port.columns == Port::any_width) {
    dims.nested(dim, Message().text(dim_param, port.name + " width"));
  } else if (port.columns > 0) {
    dims.nested(dim, Message().integer(dim_value, static_cast<std::int64_t>(port.columns)));
  }
  const Message tensor =
      Message().integer(elem_type, static_cast<int>(port.type)).nested(shape, dims);
  return Message().text(name, port.name).nested(type, Message().nested(tensor_type, tensor));
}

Message node_proto(const Node& node) {
  enum Field : std::uint8_t { input = 1, output = 2, op_type = 4, attribute = 5, domain = 7 };
  Message message;
  for (const std::string& operand : node.inputs) message.text(input, operand);
  message.text(output, node.output).text(op_type, node.type);
  for (const Attribute& given : node.attributes) message.nested(attribute, attribute_proto(given));
  if (node.type == "LabelEncoder") message.text(domain, ml_domain);
  return message;
}

Message graph_proto(const Graph& graph) {
  enum Field : std::uint8_t { node = 1, name = 2, initializer = 5, input = 11, output = 12 };
  Message message;
  message.text(name, "vnet");
  for (const Node& one : graph.nodes) message.nested(node, node_proto(one));
  for (const Constant& one : graph.constants) message.nested(initializer, tensor_proto(one));
  for (const Port& port : graph.inputs) message.nested(input, value_info_proto(port));
  for (const Port& port : graph.outputs) message.nested(output, value_info_proto(port));
  return message;
}

}  // namespace

std::string file_bytes(const Graph& graph) {
  enum Field : std::uint8_t {
    version = 1,
    producer_name = 2,
    body = 7,
    opset_import = 8,
    metadata_props = 14
  };
  constexpr int key = 1, value = 2;  // of an operator set, its domain and its version
  Message model;
  model.integer(version, ir_version).text(producer_name, "vnet").nested(body, graph_proto(graph));
  model.nested(opset_import, Message().integer(value, opset));
  if (std::ranges::count(graph.nodes, "LabelEncoder", &Node::type) > 0)
    model.nested(opset_import, Message().text(key, ml_domain).integer(value, ml_opset));
  for (const auto& [name, text] : graph.metadata)
    model.nested(metadata_props, Message().text(key, name).text(value, text));
  if (model.bytes().size() <= INT_MAX) return model.bytes();
  throw Error(Failure::usage, "the model is larger than the 2 GB that an ONNX file can hold",
              "use smaller layers or fewer members");
}

}  // namespace vnet::onnx_graph
