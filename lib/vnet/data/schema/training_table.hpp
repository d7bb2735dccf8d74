#pragma once

#include <cstddef>

#include "vnet/data/schema/inference.hpp"
#include "vnet/data/schema/statements.hpp"

namespace vnet {

/// A training file with its columns chosen and typed.
struct TrainingTable {
  Table table;
  Schema schema;
  std::size_t file_columns = 0;
  Scale scale{};  ///< The config's, or the default for this kind of file.
  Constraints constraints{};
};

/// Reads the columns that the config does not ignore, once, and infers the rest of their schema.
[[nodiscard]] TrainingTable read_training_table(const Source& source, Extent extent,
                                                const SchemaJob& job, Notes& notes);

}  // namespace vnet
