#include "file_uses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/data/io/file_list.hpp"

#include "output_kinds.hpp"

namespace vnet::app {

void FileUses::reads(const std::optional<Path>& file) {
  if (file && !file->empty()) inputs_.push_back(*file == "-" ? "/dev/stdin" : *file);
}

void FileUses::reads_source(const std::optional<Source>& source) {
  if (!source) return;
  for (const Path& file : files_of(*source)) reads(file);
  reads(source->labels);
}

void FileUses::reads_data_of(const Spec& spec) {
  reads_source(spec.data.train);
  reads_source(spec.data.validation.source);
  reads_source(spec.data.test.source);
  reads(spec.init_from);
}

void FileUses::reads_for_scoring(const Arguments& arguments, const Spec& spec, const Path& weights,
                                 const Source& source) {
  for (const auto& file : {arguments.config, arguments.baseline}) reads(file);
  reads(weights);
  reads_source(source);
  reads_data_of(spec);
}

void FileUses::writes(const std::optional<Path>& file, const char* what,
                      std::optional<FileKind> kind) {
  if (file) outputs_.push_back({*file, what, kind});
}

void FileUses::writes_results(const Arguments& arguments) {
  writes(arguments.report, "--report", FileKind::report);
  writes(arguments.junit, "--junit", FileKind::junit);
}

void FileUses::check() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    const auto& [file, what, kind] = *output;
    if (file.empty() || file == "-") {
      throw Error(Failure::usage, fmt::format("{} cannot go to {}", what, quote(file.string())),
                  "name a file");
    }
    if (std::ranges::any_of(inputs_,
                            [&](const Path& input) { return same_file(input, output->file); })) {
      throw Error(Failure::usage,
                  fmt::format("{} would overwrite {}, which this run reads", what, file.string()),
                  "choose another path");
    }
    for (auto earlier = outputs_.begin(); earlier != output; ++earlier) {
      if (!same_file(earlier->file, file)) continue;
      throw Error(Failure::usage,
                  fmt::format("{} and {} would both go to {}", earlier->what, what, file.string()),
                  "give each a path of its own");
    }
  }
  for (const auto& [file, what, kind] : outputs_) {
    check_writable(file);
    if (kind) check_output_kind(file, *kind, what);
  }
}

}  // namespace vnet::app
