#pragma once

#include "vnet/data/series/replay.hpp"
#include "vnet/model/model_data.hpp"

namespace vnet {

/// A model's series and their past. Refuses a model that has none, and says what `asker` needs.
[[nodiscard]] const Panel& panel_of(const ModelData& model, std::string_view asker);

/// A model that has taken in newer rows, and where those rows lie in its series.
struct History {
  ModelData model;
  SeriesRows rows;
  Truth truth;
};

/// Carries each series' past on through the rows of a source that are later than it. No weight of
/// the network changes. The model is only for use, since it may know categories that it cannot
/// save.
[[nodiscard]] History take_in_history(ModelData model, const Source& source, const DataSpec& data,
                                      std::size_t threads, Notes& notes);

}  // namespace vnet
