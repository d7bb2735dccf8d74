#pragma once

#include <span>
#include <vector>

#include "vnet/spec/spec.hpp"

namespace vnet {

/// All that a spec says about one of its networks.
struct MemberSettings {
  std::span<const LayerSpec> layers;  ///< In the spec.
  TrainingOptions training;           ///< With the member's own seed.
  double weight;                      ///< In proportion to its share of the mean.
  std::size_t fold;                   ///< That judges it, if there are several members.
};

/// The one place where `ensemble` and `members` are spelled out as a list of networks.
[[nodiscard]] std::vector<MemberSettings> members_of(const Spec& spec);
[[nodiscard]] std::vector<double> member_weights(const Spec& spec);

/// Into which an ensemble cuts its training rows.
[[nodiscard]] std::size_t fold_count(const Spec& spec);
[[nodiscard]] bool names_folds(const Spec& spec);

/// Of an ensemble's out-of-fold scores: `fold_` if they are of all training rows, and else `part_`.
[[nodiscard]] const char* fold_prefix(const Spec& spec);

/// The spec with each member's learning rate multiplied.
[[nodiscard]] Spec with_scaled_rates(Spec spec, double factor);

[[nodiscard]] Spec with_members(Spec spec, std::vector<MemberSpec> members);
/// The spec with each member's epochs cut to this share, but not below one.
[[nodiscard]] Spec with_fewer_epochs(Spec spec, double share);

}  // namespace vnet
