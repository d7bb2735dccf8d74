#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "vnet/core/files.hpp"
#include "vnet/data/io/gzip.hpp"
#include "vnet/data/io/parquet/file.hpp"
#include "vnet/data/targets/targets.hpp"
#include "vnet/use/predict/row_format.hpp"

namespace vnet {

/// The format of rows that a file's name asks for, if it names one. Parquet is made from JSON
/// Lines.
[[nodiscard]] std::optional<RowStyle::Format> format_named_by(const Path& file);

/// Writes rows to a file, packed as its name says. Nothing is replaced before `commit`.
class RowFile {
 public:
  /// The rows hold predictions for these targets.
  RowFile(const Path& file, const Targets& targets);

  /// In the format that the name asks for.
  void write(std::string_view text);
  void commit();

 private:
  AtomicFile file_;
  std::optional<Gzip> gzip_;
  std::function<decltype(vnet_write_parquet)> write_parquet_;
  bool predicts_classes_;
  std::string held_;  // for Parquet, whose types must be known first
};

}  // namespace vnet
