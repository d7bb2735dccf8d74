#pragma once

#include "vnet/data/dataset/split_rule.hpp"
#include "vnet/data/dataset/spooling.hpp"

namespace vnet {

/// Below so many new rows, a file that a model has mostly trained on gives no score.
inline constexpr std::size_t fewest_new_rows = 10;

/// Tells which rows of one file are new to a model, once all of its blocks have passed.
class Novelty {
 public:
  struct Question {
    bool is_own_file = false;        ///< Whether the file is the training file, as it is now.
    bool counts_validation = false;  ///< Whether the validation rows have shaped what is scored.
  };

  /// Without a provenance, any other file is taken to be new on the user's word.
  Novelty(std::optional<Provenance> provenance, const DataSpec& data, Question question);

  /// Returns each row's part in the model's own file, and in any other `part::test`.
  std::vector<std::size_t> add(const Table& table, Dataset& block);

  /// For each row of the file, whether it is surely new.
  [[nodiscard]] std::vector<bool> new_rows() const;
  /// How many of these rows of the file the model has met. Where it knows only a sample of its
  /// rows, that is an estimate.
  [[nodiscard]] std::size_t count_seen(const Rows& rows) const;
  [[nodiscard]] Rows only_new(const Rows& rows) const;
  /// The same, but all rows if no more of them match than the filters make up by themselves.
  [[nodiscard]] Rows without_evident_matches(const Rows& rows) const;

 private:
  std::optional<Provenance> provenance_;
  SplitSpec split_;
  Question question_;
  KnownRows known_;
  Places spared_;
  FileMarker file_;
  std::optional<Router> router_;
  // By the rows' numbers.
  std::vector<bool> is_excluded_, is_spared_;
};

/// A file's rows, and what is new among them.
struct CheckedRows {
  Rows rows;
  Novelty novelty;

  /// Leaves out the rows that the model has evidently been fitted on, with a note, and refuses if
  /// too few remain. `name` says what the rows are.
  [[nodiscard]] Rows held_out(std::string_view name, const std::string& remedy, Notes& notes) const;
};

/// The job's own step, if it has one, sees each block too.
[[nodiscard]] CheckedRows read_checked_rows(const Source& source,
                                            const Preprocessing& preprocessing,
                                            const DataSpec& data, const Novelty& novelty,
                                            RowsJob job, Notes& notes);

}  // namespace vnet
