#include "vnet/export/export.hpp"

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "file_uses.hpp"
#include "settings.hpp"

namespace vnet::app {

int run_export(const Arguments& arguments, Console& console) {
  const Path weights = weights_path(arguments, scoring_spec(arguments));
  const Path output = arguments.output.value_or("");
  const std::string extension = ascii_lower(output.extension().string());
  if (extension != ".onnx" && extension != ".h") {
    throw Error(Failure::usage,
                "the name " + quote(output.string()) + " does not say which format to write",
                "end --output with .onnx, or with .h for a C header");
  }
  if (arguments.name && extension != ".h")
    throw Error(Failure::usage, "--name is for a C header", "leave it out");
  FileUses files;
  files.reads(arguments.config);
  files.reads(weights);
  files.writes(output, "--output");
  files.check();

  const Model model = Model::load(weights);
  write_file(output, extension == ".h"
                         ? export_c_header(model, arguments.name.value_or(output.stem()))
                         : export_onnx(model));
  if (arguments.json) {
    console.result_json(
        {{"output", output.string()}, {"format", extension == ".h" ? "c" : "onnx"}});
  } else {
    console.result("Wrote " + printable(output.string()) + '\n');
  }
  return 0;
}

}  // namespace vnet::app
