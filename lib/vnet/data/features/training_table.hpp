#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/features/recognition.hpp"
#include "vnet/data/io/table_reader.hpp"
#include "vnet/data/table/type_inference.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

struct LeftOut {
  std::string name;
  std::string reason;
};

/// The features that `data.monotone` and `data.exposure` name, by their positions in the file.
struct Constraints {
  std::map<std::size_t, Direction> directions{};
  std::optional<std::size_t> exposure{};
};

/// A training file with its columns chosen and typed.
struct TrainingTable {
  Table table;
  std::size_t file_columns = 0;
  Scale scale{};  ///< The config's, or the default for this kind of file.
  std::vector<LeftOut> left_out{};
  Recognised recognised{};
  Constraints constraints{};
};

/// Where the config has its own layers, columns keep the inputs that their cells alone give them.
enum class Inputs : std::uint8_t { as_written, recognised };

[[nodiscard]] TrainingTable read_training_table(const Source& source, const DataSpec& data,
                                                Inputs inputs, Extent extent, std::size_t threads,
                                                Notes& notes);

/// Refuses a table with no rows, or whose last row is the sum of the others.
void check_rows(const Table& table, const Dialect& dialect);

/// Whether dividing a byte by this in float gives what dividing in double and rounding does.
[[nodiscard]] bool suits_bytes(double divisor);

}  // namespace vnet
