#include "vnet/data/features/exposure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/core/text.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

// Returns null if the model has no exposure.
const Column* exposure_in(const Preprocessing& preprocessing, const Table& table) {
  const std::vector<Feature>& features = preprocessing.features;
  const auto found = std::ranges::find_if(features, &Feature::is_exposure);
  return found == features.end() ? nullptr
                                 : table.with_role(Role::feature)[found - features.begin()];
}

}  // namespace

Feature as_exposure(Feature feature) {
  // A typical row then adds 0, as the targets' scale expects.
  const double typical = feature.fill > 0 ? feature.fill : feature.highest;
  feature.blocks = {block::LogExposure{typical > 0 ? typical : 1}};
  feature.is_series_time = false;
  return feature;
}

void check_exposures(const Preprocessing& preprocessing, const Table& table) {
  const Column* const exposure = exposure_in(preprocessing, table);
  for (std::size_t row = 0; exposure != nullptr && row < table.rows; ++row) {
    if (exposure->value(row) >= 0) continue;
    throw Error(
        Failure::file,
        fmt::format("{}: the exposure is {}", table.place_of(row, *exposure),
                    exposure->is_missing(row) ? "missing" : number_text(exposure->value(row))),
        "give every row one of at least 0; with 1, the prediction is a rate");
  }
}

void check_exposed_targets(const Preprocessing& preprocessing, const Table& table,
                           const Truth& truth) {
  const Column* const exposure = exposure_in(preprocessing, table);
  for (std::size_t row = 0; exposure != nullptr && row < table.rows; ++row) {
    if (exposure->value(row) > 0 ||
        std::ranges::none_of(row_of(truth, row), [](double target) { return target > 0; }))
      continue;
    throw Error(Failure::file,
                table.place_of(row, *exposure) + ": the exposure is 0, but the target is above 0",
                "correct the exposure, or remove the row");
  }
}

}  // namespace vnet
