#pragma once

#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"

namespace vnet {

/// A file that a model has mostly trained on gets a score only if so many of its rows are new.
inline constexpr std::size_t fewest_new_rows = 10;

/// Guards against leakage: once all blocks of a file have passed, it tells which of its rows
/// overlap those that a model has seen.
class OverlapCheck {
 public:
  struct Question {
    bool is_own_file = false;        ///< Whether the file is the training file, as it is now.
    bool counts_validation = false;  ///< Whether the validation rows have shaped what is scored.
  };

  /// Without a provenance, any other file is taken to be new on the user's word.
  OverlapCheck(std::optional<Provenance> provenance, const DataSpec& data, Question question);

  /// Returns each row's part in the model's own file, and in any other `part::test`.
  std::vector<std::size_t> add(const Table& table, Dataset& block);

  /// Tells for each row of the file whether it is surely new.
  [[nodiscard]] std::vector<bool> new_rows() const;
  /// Counts those of the rows that the model has seen. If it recorded only a sample of its rows,
  /// the count is an estimate.
  [[nodiscard]] std::size_t count_seen(const Rows& rows) const;
  [[nodiscard]] Rows only_new(const Rows& rows) const;
  /// As `only_new`, but keeps all rows if the Bloom filters' false positives explain the matches.
  [[nodiscard]] Rows without_evident_matches(const Rows& rows) const;

 private:
  std::optional<Provenance> provenance_;
  SplitSpec split_;
  Question question_;
  KnownRows known_;
  SplitKeySet unseen_keys_;
  FileDigester file_;
  std::optional<Router> router_;
  // These are indexed by a row's number in the file.
  std::vector<bool> is_excluded_, has_unseen_key_;
};

/// A file's rows, with the check that tells which of them are new.
struct CheckedRows {
  Rows rows;
  OverlapCheck overlap;

  /// Leaves out the rows that the model has evidently been fitted on, with a note, and refuses if
  /// too few remain. `name` says what the rows are.
  [[nodiscard]] Rows held_out(std::string_view name, const std::string& remedy, Notes& notes) const;
};

/// The job's own step, if it has one, sees each block too.
[[nodiscard]] CheckedRows read_checked_rows(const Source& source,
                                            const Preprocessing& preprocessing,
                                            const DataSpec& data, const OverlapCheck& overlap,
                                            RowsJob job, Notes& notes);

}  // namespace vnet
