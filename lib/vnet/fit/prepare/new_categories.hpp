#pragma once

#include "vnet/core/notes.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

// Letting a model that is trained on learn categories that it has not seen.

/// The model with a level for each category that these rows have often and it lacks. The new
/// weights are zero, so its predictions are as before. It stays as it is if its first layers leave
/// no room for that.
[[nodiscard]] ModelData with_new_categories(const ModelData& model, const Table& table,
                                            const RowList& rows, Notes& notes);

}  // namespace vnet
