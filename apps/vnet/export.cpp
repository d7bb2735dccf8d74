#include "vnet/export/export.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/text.hpp"
#include "vnet/predict/intervals.hpp"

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
  // A header takes its level at each call, but should be able to give this one.
  if (arguments.interval) std::ignore = stretches_for(model.data(), *arguments.interval);
  const std::string bytes =
      extension == ".h"    ? export_c_header(model, arguments.name.value_or(output.stem()))
      : arguments.interval ? export_onnx_with_interval(model, *arguments.interval)
                           : export_onnx(model);
  write_file(output, bytes);
  std::size_t weights_count = 0;
  for (const auto& [name, tensor] : model.tensors()) weights_count += tensor.size();
  if (constexpr std::size_t large = 1'000'000; extension == ".h" && bytes.size() > large) {
    console.notes().notice(
        fmt::format("the header is {:.1f} MB of text, and its {} take {:.1f} MB in a program; for "
                    "a small device, train with --set ensemble=1 or smaller layers",
                    static_cast<double>(bytes.size()) / 1e6, counted(weights_count, "weight"),
                    static_cast<double>(weights_count * sizeof(float)) / 1e6));
  }
  if (arguments.json) {
    console.result_json({{"output", output.string()},
                         {"format", extension == ".h" ? "c" : "onnx"},
                         {"bytes", bytes.size()}});
  } else {
    console.result("Wrote " + printable(output.string()) + '\n');
  }
  return 0;
}

}  // namespace vnet::app
