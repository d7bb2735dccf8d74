#include <fmt/format.h>

#include "vnet/commands/run.hpp"
#include "vnet/use/export/formats.hpp"

namespace vnet::commands {

Result run_export(const ExportRequest& request, Caller& caller) {
  ModelRun run("export", request, caller);
  const Path output = request.output.value_or("");
  const bool is_header = names_c_header(output);
  if (request.name && !is_header)
    throw Error(Failure::usage, "--name is for a C header", "leave it out");
  run.files().writes(output, "--output", FileKind::exported);
  return run.perform([&]() -> Result {
    const std::string bytes =
        export_for(output, run.load(), {request.name, request.interval, request.precision});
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
