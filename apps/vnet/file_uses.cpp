#include "file_uses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/data/io/file_list.hpp"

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

void FileUses::writes(const std::optional<Path>& file, const char* what) {
  if (file) outputs_.emplace_back(*file, what);
}

void FileUses::check() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    const auto& [file, what] = *output;
    if (file.empty() || file == "-") {
      throw Error(Failure::usage, fmt::format("{} cannot go to {}", what, quote(file.string())),
                  "name a file");
    }
    if (std::ranges::any_of(inputs_,
                            [&](const Path& input) { return same_file(input, output->first); })) {
      throw Error(Failure::usage,
                  fmt::format("{} would overwrite {}, which this run reads", what, file.string()),
                  "choose another path");
    }
    for (auto earlier = outputs_.begin(); earlier != output; ++earlier) {
      if (!same_file(earlier->first, file)) continue;
      throw Error(
          Failure::usage,
          fmt::format("{} and {} would both go to {}", earlier->second, what, file.string()),
          "give each a path of its own");
    }
  }
  for (const auto& [file, what] : outputs_) check_writable(file);
}

}  // namespace vnet::app
