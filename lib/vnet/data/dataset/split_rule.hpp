#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/row_sketch.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

// Holding rows out by what they are, not by where they stand. Every row has a place on a line: a
// salted hash of its values, its group or its id, or else its time, the latest first. Rows of one
// place stay together.

/// A set of places: those below a limit, but for a few exceptions that balance the classes.
struct Places {
  double limit = std::numeric_limits<double>::lowest();
  std::vector<double> exceptions{};  ///< Sorted.

  [[nodiscard]] bool takes(double place) const {
    return (place < limit) != std::ranges::binary_search(exceptions, place);
  }
};

/// What a random split does with rows whose features are equal.
enum class Duplicates : std::uint8_t {
  together,   ///< They are copies, and share a place.
  by_target,  ///< The features take few values, so duplicates are separate events, with a place for
              ///< each target.
  apart,  ///< So do the targets: the first, second and third of equal rows each have a place.
};
inline constexpr Names<Duplicates, 3> duplicates_names{{"together", "by_target", "apart"}};

/// The rows that some weights have trained on.
struct SeenRows {
  RowSketch rows{};
  Places spared{};  ///< Places that they have never trained on.

  [[nodiscard]] bool may_include(std::uint64_t fingerprint, double place) const {
    return !spared.takes(place) && !rows.excludes(fingerprint);
  }
};

struct SplitRule {
  std::uint64_t salt = 0;
  Duplicates duplicates = Duplicates::together;
  // A row goes to the first of these that takes it.
  Places test{};
  std::vector<Places> rounds{};  ///< Of a cross-validation; the last is this run's fold.
  Places validation{};
  std::vector<Places> folds{};  ///< Of an ensemble, from the last to the second.

  std::optional<SeenRows> inherited{};  ///< Of the weights that training started from.
  bool bars_inherited = false;          ///< Whether their rows are kept out of the shares.

  /// Of the training rows.
  [[nodiscard]] std::size_t fold_count() const { return folds.size() + 1; }
  [[nodiscard]] bool bars(std::uint64_t fingerprint, double place) const {
    return bars_inherited && inherited && inherited->may_include(fingerprint, place);
  }
  [[nodiscard]] std::size_t part_of(std::uint64_t fingerprint, double place, bool by_time) const;
};

/// What a model keeps so that no row is called held-out after it has trained on it.
struct Provenance {
  SplitRule rule;
  RowSketch trained{};

  /// Its own and that of the weights it started from.
  [[nodiscard]] SeenRows seen() const;
};

/// Gives the rows of a file their places, a table at a time. Rows without a target get NaN.
class Placer {
 public:
  Placer(const DataSpec& data, const SplitRule& rule)
      : by_(data.split.by),
        case_sensitive_(data.cells.case_sensitive),
        salt_(rule.salt),
        duplicates_(rule.duplicates) {}

  [[nodiscard]] std::vector<double> places(const Table& table, const Truth& truth,
                                           std::span<const RowFacts> facts);

 private:
  [[nodiscard]] std::uint64_t key_of(std::uint64_t fingerprint, std::span<const double> truth);

  SplitSpec::By by_;
  bool case_sensitive_;
  std::uint64_t salt_;
  Duplicates duplicates_;
  std::unordered_map<std::uint64_t, std::uint64_t> occurrences_;
};

/// Applies a rule to the blocks of one file, in their order.
class Router {
 public:
  Router(SplitRule rule, const DataSpec& data)
      : rule_(std::move(rule)),
        placer_(data, rule_),
        by_time_(data.split.by == SplitSpec::By::time) {}

  /// Also puts rows of one place into one cluster, and marks those at a `spared` place.
  [[nodiscard]] std::vector<std::size_t> parts_of(const Table& table, const Truth& truth,
                                                  std::span<RowFacts> facts,
                                                  const Places& spared = {});

 private:
  SplitRule rule_;
  Placer placer_;
  bool by_time_;
};

}  // namespace vnet
