#pragma once

#include <memory>
#include <optional>

#include "vnet/dataset/stream_split.hpp"
#include "vnet/plan/plan.hpp"

namespace vnet {

/// The two ways in which a plan gets its samples: from the whole table in memory or, if the table
/// is only a sample of its file, by reading the file again into a spool.
class PlanRows {
 public:
  /// The plan's targets must be settled. All arguments must outlive this.
  PlanRows(Plan& plan, const TrainingTable& read, const PlanOptions& options, std::size_t threads,
           Notes& notes);

  [[nodiscard]] const Truth& truth() const { return truth_; }
  /// The table's rows that statistics may be fitted on.
  [[nodiscard]] const RowList& fitting_rows() const { return split_.train; }
  /// In the whole file; an estimate if the table is a sample.
  [[nodiscard]] std::size_t training_rows() const;

  /// Once the preprocessing and the number of members are known.
  void encode();

 private:
  void encode_in_memory();
  void encode_to_disk();
  void deal_folds(const std::shared_ptr<Dataset>& data);
  void warn_about_untrained_classes() const;
  [[nodiscard]] std::size_t folds() const;
  [[nodiscard]] Splitting splitting(const Truth& truth) const;

  Plan* plan_;
  const TrainingTable* read_;
  const PlanOptions* options_;
  std::size_t threads_;
  Notes* notes_;
  Truth truth_;
  Split split_;
};

}  // namespace vnet
