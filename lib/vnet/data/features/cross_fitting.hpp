#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "vnet/core/array.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

// What is fitted to the target must not show a row its own label. So the training rows are cut into
// groups, everything is fitted on several sets of those at once, and each row gets its inputs from
// a set that lacks its group, and the group on which the member that reads it is judged.

inline constexpr std::size_t cross_groups = 5;

/// One value for each set.
inline constexpr std::size_t cross_sets = 16;
using BySet = std::array<float, cross_sets>;

class CrossSets {
 public:
  /// By time, a row's set has only earlier groups.
  explicit CrossSets(bool by_time);

  /// Of all groups, for every row that is not trained on.
  static constexpr std::size_t whole = 0;

  [[nodiscard]] std::size_t set_for(std::size_t group, std::size_t judged_group) const {
    return sets_.at(group).at(judged_group);
  }
  /// 1 for each set that has the group, and else 0.
  [[nodiscard]] const BySet& holding(std::size_t group) const { return holding_.at(group); }

 private:
  std::array<std::array<std::size_t, cross_groups>, cross_groups> sets_{};
  std::array<BySet, cross_groups> holding_{};
};

/// The training rows, as what is fitted to the target sees them.
struct Supervision {
  CrossSets sets;
  RowList rows{};
  std::vector<std::uint8_t> groups{};  ///< For each of `rows`, as the next two.
  std::vector<float> weights{};        ///< With a mean of 1.
  Array signals{};  ///< A target's values, or whether the row has a class; centred, and scaled to a
                    ///< deviation of 1.
};

/// Of more classes, only the most common ones are signals.
inline constexpr std::size_t most_signals = 32;

/// Fills in the signals of the supervision's rows.
void add_signals(Supervision& supervision, const Targets& targets, const Truth& truth);

/// Gives a training row's inputs from every set.
class CrossFit {
 public:
  CrossFit() = default;
  CrossFit(const CrossFit&) = delete;
  CrossFit& operator=(const CrossFit&) = delete;
  virtual ~CrossFit() = default;

  /// Calls `take(row, its values for each of the inputs that depend on the target)` for each of
  /// `rows`.
  using Take = std::function<void(std::uint32_t row, std::span<const BySet> inputs)>;
  virtual void encode(const Table& table, const RowList& rows, const Encoder& encoder,
                      const Take& take) const = 0;
};

}  // namespace vnet
