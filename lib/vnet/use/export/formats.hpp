#pragma once

#include <optional>
#include <string>

#include "vnet/core/files.hpp"
#include "vnet/model/model.hpp"
#include "vnet/use/export/c_precision.hpp"

namespace vnet {

struct ExportOptions {
  std::optional<std::string> name{};  ///< For a C header; by default the file's.
  std::optional<double> interval{};
  std::optional<CPrecision> precision{};  ///< For a C header.
};

/// Whether the name of the file asks for a C header, and else for ONNX. Refuses any other.
[[nodiscard]] bool names_c_header(const Path& file);

/// The bytes for a file of that name.
[[nodiscard]] std::string export_for(const Path& file, const Model& model,
                                     const ExportOptions& options);

}  // namespace vnet
