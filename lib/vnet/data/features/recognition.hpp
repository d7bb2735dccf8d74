#pragma once

#include <set>
#include <string>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

// Kinds that change a column's inputs, and so are chosen only where the recipe makes the layers.
namespace vnet {

/// What was recognised, by the columns' names.
struct Recognised {
  std::vector<std::string> dates{}, codes{}, prose{};
  bool has_marks = false;

  /// The same as settings, so that a config with layers reads the table alike.
  [[nodiscard]] DataSpec added_to(DataSpec data) const;
};

/// Columns such as 20240131, in a table that is not yet typed.
[[nodiscard]] std::vector<std::string> recognise_dates(const Table& table, const CellRules& rules,
                                                       Notes& notes);

/// Makes categories of whole numbers that behave as codes, and free text of prose that tells about
/// the target. The kinds of the columns at the `settled` positions stay.
void recognise_features(Table& table, const std::set<std::size_t>& settled, const DataSpec& data,
                        Recognised& recognised, Notes& notes);

}  // namespace vnet
