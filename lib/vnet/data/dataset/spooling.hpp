#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "vnet/core/machine.hpp"
#include "vnet/data/dataset/row_weights.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/dataset/spool.hpp"
#include "vnet/data/features/scoring_reader.hpp"

// A file that does not fit in memory is encoded to disk, for training out of core.
namespace vnet {

struct SpoolingJob {
  std::size_t threads = 1;
  BlockStep step{};  ///< Without one, all rows are part 0.
  std::size_t parts = 1;
  const RowWeights* weights = nullptr;
  /// If known, rows are scattered at random, so that each chunk is a fair sample of the file.
  std::size_t rows = 0;
  std::size_t chunks_at_once = 1;  ///< So many will be in memory together.
  Share share{};
};

struct Spooled {
  std::vector<SpoolPart> parts;
  std::string digest;  ///< It covers the rows of all ranks.
  UnusualValues unusual;

  [[nodiscard]] Rows rows(std::size_t part) const { return rows_of({&parts.at(part), 1}); }
};

/// Reads and encodes all rows that have a target.
[[nodiscard]] Spooled spool_rows(ScoringReader& reader, const SpoolingJob& job, Notes& notes);

struct RowsJob {
  ScoringReader::Wanted wanted{.targets = true};
  std::size_t threads = 1;
  /// Makes the step for one reading of the file. Only the rows of part 0 are kept.
  std::function<BlockStep()> make_step{};
};

/// Reads a file's rows that have a target, for scoring. They stay in memory if they fit, and else
/// go to disk.
[[nodiscard]] Rows read_rows(const Source& source, const Preprocessing& preprocessing,
                             const DataSpec& data, const RowsJob& job, Notes& notes);

/// Rethrows `refusal`, with the reason, unless the source can be read again.
void require_second_reading(const Source& source, const TooMuchData& refusal);

}  // namespace vnet
