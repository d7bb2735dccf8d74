#pragma once

#include <optional>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/model/file/file_kind.hpp"
#include "vnet/spec/spec.hpp"

namespace vnet::commands {

/// The files that a command touches, to be checked before it starts its work.
class FileUses {
 public:
  void reads(const std::optional<Path>& file);
  void reads_source(const std::optional<Source>& source);
  void reads_data_of(const Spec& spec);
  /// `what` names the output in messages. Without a kind, an earlier file of any kind may be there.
  /// Where the user has not chosen the path, only a file of that very kind may be.
  void writes(const std::optional<Path>& file, const char* what, std::optional<FileKind> kind,
              bool is_chosen = true);

  /// Refuses an output that is also an input or another output, that cannot be written, or whose
  /// name or earlier file is of another kind. Makes the folders that outputs lack.
  void check() const;

 private:
  struct Output {
    Path file;
    const char* what;
    std::optional<FileKind> kind;
    bool is_chosen;
  };

  std::vector<Path> inputs_;
  std::vector<Source> sources_;  // whose patterns are only expanded if something is written
  std::vector<Output> outputs_;
};

}  // namespace vnet::commands
