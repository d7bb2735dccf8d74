#include "vnet/use/export/formats.hpp"

#include "vnet/core/text.hpp"
#include "vnet/use/export/export.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet {

bool names_c_header(const Path& file) {
  const std::string extension = ascii_lower(file.extension().string());
  if (extension == ".onnx" || extension == ".h") return extension == ".h";
  throw Error(Failure::usage,
              "the name " + quote(file.string()) + " does not say which format to write",
              "end it with .onnx, or with .h for a C header");
}

std::string export_for(const Path& file, const Model& model, const ExportOptions& options) {
  if (options.precision && !names_c_header(file))
    throw Error(Failure::usage, "a precision is for a C header",
                "leave it out, or end the name with .h");
  if (!names_c_header(file))
    return options.interval ? export_onnx_with_interval(model, *options.interval)
                            : export_onnx(model);
  // A header takes its level at each call, but should be able to give this one.
  if (options.interval) std::ignore = stretches_for(model.data(), *options.interval);
  return export_c_header(model, options.name.value_or(file.stem()),
                         options.precision.value_or(CPrecision::float64));
}

}  // namespace vnet
