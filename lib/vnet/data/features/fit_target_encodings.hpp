#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vnet/data/features/cross_fitting.hpp"
#include "vnet/data/features/lookups.hpp"
#include "vnet/data/features/preprocessing.hpp"

namespace vnet {

/// The indices of one feature, or of two.
using FeatureTuple = std::vector<std::size_t>;

/// The codes of each category feature, for each of the supervision's rows. Empty for other
/// features.
using Codes = std::vector<std::vector<std::int32_t>>;

/// The columns of many categories, and the pairs that say more about the target than their two
/// columns do.
[[nodiscard]] std::vector<FeatureTuple> choose_target_encodings(std::span<const Feature> features,
                                                                const Codes& codes,
                                                                const Supervision& supervision,
                                                                std::size_t threads);

struct FittedEncoding {
  block::TargetEncoding encoding;
  std::shared_ptr<const CrossFit> cross_fit;
};

[[nodiscard]] FittedEncoding fit_target_encoding(const FeatureTuple& features, const Codes& codes,
                                                 const Supervision& supervision);

}  // namespace vnet
