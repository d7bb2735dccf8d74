#include "vnet/use/export/export.hpp"

#include <fmt/format.h>

#include "vnet/commands/run.hpp"
#include "vnet/use/intervals.hpp"

namespace vnet::commands {
namespace {

std::string exported(const Model& model, const ExportRequest& request, bool is_header) {
  if (!is_header)
    return request.interval ? export_onnx_with_interval(model, *request.interval)
                            : export_onnx(model);
  // A header takes its level at each call, but should be able to give this one.
  if (request.interval) std::ignore = conformal_quantiles(model.data(), *request.interval);
  return export_c_header(model, request.name.value_or(request.output.value().stem().string()),
                         request.precision);
}

}  // namespace

Result run_export(const ExportRequest& request, Caller& caller) {
  ModelRun run("export", request, caller);
  const Path output = request.output.value_or("");
  const std::string extension = ascii_lower(output.extension().string());
  const bool is_header = extension == ".h";
  if (!is_header && extension != ".onnx")
    throw Error(Failure::usage,
                "the name " + quote(output.string()) + " does not say which format to write",
                "end it with .onnx, or with .h for a C header");
  if (request.precision && !is_header)
    throw Error(Failure::usage, "a precision is for a C header",
                "leave it out, or end the name with .h");
  if (request.name && !is_header)
    throw Error(Failure::usage, "--name is for a C header", "leave it out");
  run.files().writes(output, "--output", FileKind::exported);
  return run.perform([&]() -> Result {
    const std::string bytes = exported(run.load(), request, is_header);
    write_file(output, bytes);
    if (constexpr std::size_t large = 1'000'000; is_header && bytes.size() > large) {
      caller.notes.notice({Topic::output},
                          fmt::format("the header is {:.1f} MB of text; for a small device, make "
                                      "a smaller model with vnet shrink",
                                      static_cast<double>(bytes.size()) / 1e6));
    }
    if (caller.wants_text) return {.text = "Wrote " + printable(output.string()) + '\n'};
    return {.json = {{"output", output.string()},
                     {"format", is_header ? "c" : "onnx"},
                     {"bytes", bytes.size()}}};
  });
}

}  // namespace vnet::commands
