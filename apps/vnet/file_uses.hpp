#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/model/file/file_kind.hpp"
#include "vnet/spec/spec.hpp"

#include "arguments.hpp"

namespace vnet::app {

/// The files that a command touches, to be checked before it starts its work.
class FileUses {
 public:
  void reads(const std::optional<Path>& file);
  void reads_source(const std::optional<Source>& source);
  void reads_data_of(const Spec& spec);
  /// All that a command which uses a model reads, or that its config names.
  void reads_for_scoring(const Arguments& arguments, const Spec& spec, const Path& weights,
                         const Source& source);
  /// Without a kind, whatever is there gets set aside.
  void writes(const std::optional<Path>& file, const char* what, std::optional<FileKind> kind);
  /// `--report` and `--junit`.
  void writes_results(const Arguments& arguments);

  /// Refuses an output that is also an input or another output, that cannot be written, or whose
  /// name or earlier file is of another kind.
  void check() const;

 private:
  struct Output {
    Path file;
    const char* what;
    std::optional<FileKind> kind;
  };

  std::vector<Path> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace vnet::app
