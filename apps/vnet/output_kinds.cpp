#include "output_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "vnet/core/text.hpp"

namespace vnet::app {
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
    KindTraits{FileKind::log, "a training log", ".jsonl .ndjson .json "},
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

}  // namespace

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

}  // namespace vnet::app
