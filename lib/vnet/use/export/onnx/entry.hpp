#pragma once

#include <string>

#include "vnet/use/export/graph.hpp"

/// The one function that the onnx module exports. False if the graph is too large for protobuf.
extern "C" [[gnu::visibility("default")]] bool vnet_write_onnx(const vnet::onnx_graph::Graph& graph,
                                                               std::string& bytes);
