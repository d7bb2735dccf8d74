#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/data/dataset/known_rows.hpp"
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
  together,    ///< They are copies, and share a place.
  one_by_one,  ///< They are separate events: the first, second and third each have a place.
  // No new rule gets these, which hash the target too. Saved models find their test rows by them.
  by_target,
  apart,
};
inline constexpr Names<Duplicates, 4> duplicates_names{
    {"together", "one_by_one", "by_target", "apart"}};

/// The rows of one file that some weights may have trained on.
struct SeenRows {
  KnownRows rows{};
  Places spared{};                    ///< That they have never trained on.
  std::size_t first_rows = SIZE_MAX;  ///< The file's later rows are new, whatever they look like.

  [[nodiscard]] bool may_include(const RowFacts& facts, double place) const {
    return facts.number < first_rows && !spared.takes(place) && !rows.excludes(facts.fingerprint);
  }
};

struct SplitRule {
  std::uint64_t salt = 0;
  Duplicates duplicates = Duplicates::together;
  bool has_events = false;  ///< Whether an equal row in another file is a new one.
  // A row goes to the first of these that takes it.
  Places test{};
  std::vector<Places> rounds{};  ///< Of a cross-validation; the last is this run's fold.
  Places validation{};
  std::vector<Places> folds{};  ///< Of an ensemble, from the last to the second.

  std::optional<SeenRows> inherited{};  ///< Of the weights that training started from.
  bool bars_inherited = false;          ///< Whether their rows are kept out of the shares.

  /// Whether each member goes on from one that has never trained on its fold.
  bool keeps_folds = false;

  /// Of the training rows.
  [[nodiscard]] std::size_t fold_count() const { return folds.size() + 1; }
  [[nodiscard]] std::size_t part_of(bool is_inherited, double place, bool by_time) const;
};

/// What a model keeps so that no row is called held-out after it has trained on it.
struct Provenance {
  SplitRule rule;
  KnownRows trained{};
  KnownRows validated{};  ///< The rows on which a threshold and intervals are fitted.

  /// Its own and those of the weights that it started from.
  [[nodiscard]] KnownRows all_trained() const;
  /// The places that none of those weights trained on. Validation rows may be barred from them.
  [[nodiscard]] Places spared(bool with_validation) const;
  /// Whether a file's rows have the places that they had in training.
  [[nodiscard]] bool keeps_places(const FileMarker& file, const SplitSpec& split) const;
  /// How many of a file's first rows may be known ones. `is_own` says that the file is the training
  /// file as it is now.
  [[nodiscard]] std::size_t first_rows_of(const FileMarker& file, bool is_own) const;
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

  /// Also puts rows of one place into one cluster, and marks those that are inherited.
  [[nodiscard]] std::vector<std::size_t> parts_of(const Table& table, const Truth& truth,
                                                  std::span<RowFacts> facts);
  /// Of the last block's rows.
  [[nodiscard]] const std::vector<double>& places() const { return places_; }

 private:
  SplitRule rule_;
  Placer placer_;
  bool by_time_;
  std::vector<double> places_;
};

}  // namespace vnet
