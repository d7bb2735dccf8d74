#include "vnet/commands/file_uses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "vnet/core/text.hpp"
#include "vnet/data/io/file_list.hpp"

namespace vnet::commands {
namespace {

struct KindTraits {
  FileKind kind;
  std::string_view noun;
  std::string_view extensions;  // each followed by a blank, the usual one first
};

constexpr std::array all_kinds{
    KindTraits{FileKind::model, "a model", ".safetensors "},
    KindTraits{FileKind::checkpoint, "a checkpoint", ".checkpoint .safetensors .ckpt "},
    KindTraits{FileKind::tensors, "another program's weights",
               ".pt .pth .h5 .keras .pkl .pickle .joblib "},
    KindTraits{FileKind::trials, "a list of trials", ".trials .json "},
    KindTraits{FileKind::config, "a config", ".json "},
    KindTraits{FileKind::log, "a training log", ".jsonl .ndjson .json .csv .tsv "},
    KindTraits{FileKind::table, "a table", ".csv .tsv .jsonl .ndjson .json .parquet "},
    KindTraits{FileKind::report, "a web page", ".html .htm "},
    KindTraits{FileKind::junit, "XML", ".xml "},
    KindTraits{FileKind::exported, "an exported model", ".onnx .h "},
    KindTraits{FileKind::unknown, "something else",
               ".xlsx .xls .ods .feather .arrow .npy .npz .sqlite .zip .tar .tgz .bz2 .xz "
               ".zst .pdf .png .svg .yaml .yml .toml "},
};

const KindTraits& traits_of(FileKind kind) {
  return *std::ranges::find(all_kinds, kind, &KindTraits::kind);
}

bool is_named_as(const Path& file, const KindTraits& kind) {
  const std::string extension = format_extension(file);
  return !extension.empty() && kind.extensions.find(extension + ' ') != std::string_view::npos;
}

// Refuses an output whose name promises another format, or that would replace a file of another
// kind.
void check_output_kind(const Path& file, FileKind kind, const char* what) {
  const KindTraits& wanted = traits_of(kind);
  const bool promises_another =
      !is_named_as(file, wanted) && std::ranges::any_of(all_kinds, [&](const KindTraits& other) {
        return is_named_as(file, other);
      });
  if (promises_another || (names_gzip(file) && kind != FileKind::table)) {
    throw Error(
        Failure::usage,
        fmt::format("{} is {}, and cannot be written as {}, which the name {} promises", what,
                    wanted.noun, promises_another ? format_extension(file) : ".gz", file.string()),
        fmt::format("end the name with {}",
                    kind == FileKind::table
                        ? ".csv, .tsv, .jsonl or .parquet"
                        : wanted.extensions.substr(0, wanted.extensions.find(' '))));
  }

  const FileKind found = kind_of_file(file);
  if (found == FileKind::none || found == kind ||
      (found == FileKind::unknown && (is_named_as(file, wanted) || names_gzip(file))))
    return;
  throw Error(Failure::usage,
              fmt::format("{} would overwrite {}, which is {}", what, file.string(),
                          found == FileKind::unknown ? fmt::format("not {}", wanted.noun)
                                                     : std::string(traits_of(found).noun)),
              "choose another path, or remove that file first");
}

void make_folder_for(const Path& file) {
  const Path folder = file.parent_path();
  if (folder.empty() || !file.has_filename() || is_stream(file)) return;
  std::error_code failed;
  if (std::filesystem::exists(folder, failed)) return;
  std::filesystem::create_directories(folder, failed);
  if (failed)
    throw file_error("make the folder of", file, failed.default_error_condition().value());
}

}  // namespace

void FileUses::reads(const std::optional<Path>& file) {
  if (file && !file->empty()) inputs_.push_back(*file);
}

void FileUses::reads_source(const std::optional<Source>& source) {
  if (!source || source->columns != nullptr) return;
  sources_.push_back(*source);
  reads(source->labels);
}

void FileUses::reads_data_of(const Spec& spec) {
  reads_source(spec.data.train);
  reads_source(spec.data.validation.source);
  reads_source(spec.data.test.source);
  reads(spec.init_from);
}

void FileUses::writes(const std::optional<Path>& file, const char* what,
                      std::optional<FileKind> kind, bool is_chosen) {
  if (file) outputs_.push_back({*file, what, kind, is_chosen});
}

void FileUses::check() const {
  if (outputs_.empty()) return;
  // This comes first, since only then does a path such as new/../data.csv show what it names.
  for (const Output& output : outputs_) make_folder_for(output.file);
  std::vector<Path> inputs = inputs_;
  for (const Source& source : sources_)
    std::ranges::move(files_of(source), std::back_inserter(inputs));
  std::ranges::replace(inputs, Path("-"), Path("/dev/stdin"));
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    const auto& [file, what, kind, is_chosen] = *output;
    if (file.empty() || file == "-") {
      throw Error(Failure::usage, fmt::format("{} cannot go to {}", what, quote(file.string())),
                  "name a file");
    }
    if (std::ranges::any_of(inputs,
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
  for (const auto& [file, what, kind, is_chosen] : outputs_) {
    check_writable(file);
    if (!kind) continue;
    check_output_kind(file, *kind, what);
    if (!is_chosen && kind_of_file(file) == FileKind::unknown)
      throw Error(Failure::usage,
                  fmt::format("{} would overwrite {}, which is not {}", what, file.string(),
                              traits_of(*kind).noun),
                  "name a file with --output, or remove that one first");
  }
}

}  // namespace vnet::commands
