#pragma once

#include <optional>
#include <vector>

#include "vnet/data/table/conventions.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/table/type_inference.hpp"

namespace vnet {

/// Settles which decimal mark each column of a table has. Its `text_values` must mark the missing
/// cells.
class DecimalMarks {
 public:
  /// Adds what the table shows to `conventions`, which must outlive this.
  DecimalMarks(const Table& table, const Typing& typing, Conventions& conventions);

  /// The option decides; then the column's own cells; then how training wrote it, unless the file
  /// differs from that; then the rest of the file, if that is of one mind.
  [[nodiscard]] std::optional<char> of(std::size_t column) const;

 private:
  const Table* table_;
  std::optional<char> given_;
  const Conventions* conventions_;
  std::vector<MarkEvidence> evidence_;
};

}  // namespace vnet
