#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/fit/search/checkpoints.hpp"
#include "vnet/fit/search/strategy.hpp"

namespace vnet {

struct Trial {
  Outcome::End end = Outcome::End::finished;
  double score = 0;             ///< Of a finished one.
  std::vector<double> rungs{};  ///< Its best score up to each point at which it could be dropped.
};
inline constexpr Names<Outcome::End, 3> trial_end_names{{"finished", "dropped", "diverged"}};

/// The checkpoint of a search: how each trial so far has ended. Their values follow from the seed.
class TrialLog {
 public:
  /// Reads an earlier log if the search is to resume. Changes nothing on disk. Only the
  /// leading rank ever touches the file.
  TrialLog(CheckpointOptions options, Ranks& ranks);

  [[nodiscard]] std::optional<std::uint64_t> seed() const;
  /// That of the earlier log, by which it hashed the rows.
  [[nodiscard]] int format() const { return identity_ ? identity_->format : current_format; }
  /// Keeps the earlier trials if they are of this search, and else sets their file aside.
  void start(const RunIdentity& identity, Notes& notes);

  [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }
  /// Adds each rank's trial in their order, up to the first that has none. Returns whether all had.
  bool add(const std::optional<Trial>& own);
  /// Once the search is complete and its model safely written.
  void clean_up() const;

 private:
  CheckpointOptions options_;
  Ranks* ranks_;
  std::optional<RunIdentity> identity_;
  std::vector<Trial> trials_;
};

}  // namespace vnet
