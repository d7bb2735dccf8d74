#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vnet/model/c_precision.hpp"
#include "vnet/model/model.hpp"

// Models for other runtimes, with their preprocessing. docs/export.md gives inputs and outputs.
namespace vnet {

/// The bytes of an ONNX file.
[[nodiscard]] std::string export_onnx(const Model& model);

/// The same, with two more outputs: the bounds of the prediction intervals at a level.
[[nodiscard]] std::string export_onnx_with_interval(const Model& model, double level);

/// A C99 header. Every name in it starts with `name`, made fit for an identifier. By default
/// it has the precision that the model was shrunk for, or else doubles.
[[nodiscard]] std::string export_c_header(const Model& model, std::string_view name,
                                          std::optional<CPrecision> precision = {});

}  // namespace vnet
