#include "vnet/use/export/export.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "vnet/core/text.hpp"
#include "vnet/use/export/formats.hpp"

#include "commands.hpp"
#include "file_uses.hpp"
#include "settings.hpp"

namespace vnet::app {

int run_export(const Arguments& arguments, Console& console) {
  const Path weights = weights_path(arguments, scoring_spec(arguments));
  const Path output = arguments.output.value_or("");
  const bool is_header = names_c_header(output);
  if (arguments.name && !is_header)
    throw Error(Failure::usage, "--name is for a C header", "leave it out");
  FileUses files;
  files.reads(arguments.config);
  files.reads(weights);
  files.writes(output, "--output", FileKind::exported);
  files.check();

  const Model model = Model::load(weights);
  const std::string bytes =
      export_for(output, model,
                 {arguments.name, arguments.interval,
                  arguments.precision ? std::optional(c_precision_names.parse(*arguments.precision))
                                      : std::nullopt});
  write_file(output, bytes);
  if (constexpr std::size_t large = 1'000'000; is_header && bytes.size() > large) {
    console.notes().notice({Topic::output},
                           fmt::format("the header is {:.1f} MB of text; for a small device, make "
                                       "a smaller model with vnet shrink",
                                       static_cast<double>(bytes.size()) / 1e6));
  }
  if (arguments.json) {
    console.result_json({{"output", output.string()},
                         {"format", is_header ? "c" : "onnx"},
                         {"bytes", bytes.size()}});
  } else {
    console.result("Wrote " + printable(output.string()) + '\n');
  }
  return 0;
}

}  // namespace vnet::app
