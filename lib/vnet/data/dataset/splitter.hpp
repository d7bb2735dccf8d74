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
  std::size_t members;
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

  /// Returns the rule with the training rows in so many folds, which serve the members of an
  /// ensemble, or else cross-fitting.
  [[nodiscard]] SplitRule rule_with_folds(const Splitting& splitting, std::size_t count,
                                          std::size_t members) const;
  /// Counts the sets of training rows that could each go to a fold of its own.
  [[nodiscard]] std::size_t training_groups(const Splitting& splitting) const;

  /// Whether the parent has evidently trained on some of the rows.
  [[nodiscard]] bool meets_parent() const { return meets_parent_; }

 private:
  void inherit(const Parent& parent, const Splitting& splitting, std::span<const RowFacts> facts);
  [[nodiscard]] RowList rows_to_assign(const Splitting& splitting, std::span<const RowFacts> facts,
                                       std::optional<Fold> fold, Notes& notes);
  void assign_shares(const Splitting& splitting, const RowList& free_rows,
                     std::optional<Fold> fold);

  SplitRule rule_;
  RowList rows_;
  std::vector<double> split_keys_;  // There is one for each row of the table.
  Split split_;
  std::vector<SplitKeySet> parent_folds_;
  // This counts the parent's members if none has trained on its own fold, and is else 0.
  std::size_t members_with_clean_folds_ = 0;
  bool meets_parent_ = false;
};

}  // namespace vnet
