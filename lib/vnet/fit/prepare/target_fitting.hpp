#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/rows.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/features/cross_fitting.hpp"
#include "vnet/data/features/encoder.hpp"
#include "vnet/data/features/preprocessing.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// The preprocessing's text models and target encodings, as the training rows must see them.
class TargetFitting {
 public:
  /// `parts` says where each row of the table goes, with the training rows in so many `folds`.
  struct Job {
    const Table& table;
    const Truth& truth;
    std::span<const RowFacts> facts;
    std::span<const std::size_t> parts;
    std::size_t folds;
    const DataSpec& data;
    std::size_t threads;
  };

  /// Nothing is fitted to the target.
  TargetFitting() = default;
  /// Gives the preprocessing its text models and its target encodings. With `keeps_encodings`,
  /// those are fitted anew for the columns that had them.
  TargetFitting(Preprocessing& preprocessing, const Job& job, bool keeps_encodings);

  /// Replaces those inputs of each training row in a block.
  void cross_fit(const Table& table, Dataset& data, std::span<const std::size_t> parts,
                 const Encoder& encoder, bool has_members) const;
  /// Gives the rows as the member that is judged on this fold must see them.
  [[nodiscard]] MemberRows for_member(const MemberRows& rows, std::size_t fold) const;

 private:
  [[nodiscard]] std::size_t group_of(std::size_t fold) const {
    return fold * cross_groups / folds_;
  }

  CrossSets sets_{false};
  std::size_t folds_ = cross_groups;
  std::vector<std::shared_ptr<const CrossFit>> fits_;
  std::vector<std::size_t> inputs_;  // The fits give these inputs, in this order.
};

}  // namespace vnet
