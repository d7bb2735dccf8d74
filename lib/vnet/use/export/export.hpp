#pragma once

#include <string>
#include <string_view>

#include "vnet/model/model.hpp"
#include "vnet/use/export/c_precision.hpp"

// Models for other runtimes, with their preprocessing. docs/export.md gives inputs and outputs.
namespace vnet {

/// The bytes of an ONNX file.
[[nodiscard]] std::string export_onnx(const Model& model);

/// The same, with two more outputs: the bounds of the prediction intervals at a level.
[[nodiscard]] std::string export_onnx_with_interval(const Model& model, double level);

/// A C99 header. Every name in it starts with `name`, made fit for an identifier.
[[nodiscard]] std::string export_c_header(const Model& model, std::string_view name,
                                          CPrecision precision = CPrecision::float64);

}  // namespace vnet
