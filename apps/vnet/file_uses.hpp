#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "vnet/core/files.hpp"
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
  void writes(const std::optional<Path>& file, const char* what);

  /// Refuses an output that is also an input or another output, or that cannot be written.
  void check() const;

 private:
  std::vector<Path> inputs_;
  std::vector<std::pair<Path, const char*>> outputs_;
};

}  // namespace vnet::app
