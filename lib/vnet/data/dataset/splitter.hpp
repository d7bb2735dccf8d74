#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vnet/core/notes.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

/// The model that training starts from, as far as a split must know it.
struct Parent {
  const Provenance& provenance;
  const SplitSpec& split;
};

/// Fits a SplitRule to a table, or to the sample of a file.
class Splitter {
 public:
  /// Draws the shares of `data.test` and `data.validation`. With a `fold`, that takes the place of
  /// the test rows, which are then in no part.
  Splitter(const Splitting& splitting, RowList rows, std::span<const RowFacts> facts,
           std::optional<Fold> fold, const std::optional<Parent>& parent, Notes& notes);

  /// The test rows do not depend on the validation share.
  [[nodiscard]] const Split& split() const { return split_; }

  /// The rule, with the training rows in so many folds: for the members of an ensemble, or else for
  /// cross-fitting.
  [[nodiscard]] SplitRule rule_with_folds(const Splitting& splitting, std::size_t count,
                                          bool for_members, Notes& notes) const;

  /// Whether the parent may well have trained on some of the rows.
  [[nodiscard]] bool may_meet_parent() const {
    return meets_parent_ || rule_.duplicates != Duplicates::together;
  }

 private:
  [[nodiscard]] RowList rows_to_assign(const Splitting& splitting, std::span<const RowFacts> facts,
                                       std::optional<Fold> fold, Notes& notes);
  void assign_shares(const Splitting& splitting, const RowList& free_rows,
                     std::optional<Fold> fold);

  SplitRule rule_;
  RowList rows_;
  std::vector<double> places_;  // by row of the table
  Split split_;
  std::vector<Places> parent_folds_;
  bool meets_parent_ = false;  // whether it surely trained on some of the rows
};

}  // namespace vnet
