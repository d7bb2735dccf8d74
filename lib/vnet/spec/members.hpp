#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "vnet/spec/layer_spec.hpp"
#include "vnet/spec/spec.hpp"
#include "vnet/spec/training_options.hpp"

namespace vnet {

// What a spec says about each of its `ensemble` networks.

[[nodiscard]] std::span<const LayerSpec> layers_of(const Spec& spec, std::size_t member);
/// With the member's own seed.
[[nodiscard]] TrainingOptions training_of(const Spec& spec, std::size_t member);
[[nodiscard]] std::uint64_t seed_of(const Spec& spec, std::size_t member);
/// In proportion to each member's share of the mean.
[[nodiscard]] std::vector<double> member_weights(const Spec& spec);

/// With as few folds as members, each of two would see only half of the rows.
inline constexpr std::size_t fewest_folds = 5;

/// Into which an ensemble cuts its training rows.
[[nodiscard]] std::size_t fold_count(const Spec& spec);
[[nodiscard]] std::size_t fold_of(const Spec& spec, std::size_t member);
[[nodiscard]] bool names_folds(const Spec& spec);

/// The spec with each member's epochs cut to this share, but not below one.
[[nodiscard]] Spec with_fewer_epochs(Spec spec, double share);

}  // namespace vnet
