#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "vnet/core/names.hpp"
#include "vnet/data/dataset/bottom_k_sketch.hpp"
#include "vnet/data/dataset/known_rows.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/split.hpp"
#include "vnet/data/table/table.hpp"
#include "vnet/data/targets/truth.hpp"
#include "vnet/spec/data_spec.hpp"

namespace vnet {

// A hash-based split holds rows out by their content, so sorting or extending a file moves no row
// to another part. Every row has a split key: a salted hash of its values, its group or its id. In
// a split by time the key is the negated time, so the latest rows come first. Rows with equal keys
// stay together.

/// The split keys below a limit, but for a few exceptions that stratify the classes.
struct SplitKeySet {
  double limit = std::numeric_limits<double>::lowest();
  std::vector<double> exceptions{};  ///< They are sorted.

  [[nodiscard]] bool contains(double split_key) const {
    // The exceptions lie close to the limit, so most keys need no search.
    const bool is_among =
        !exceptions.empty() && (split_key >= exceptions.front()) & (split_key <= exceptions.back());
    return (split_key < limit) != (is_among && std::ranges::binary_search(exceptions, split_key));
  }
};

/// What a random split does with rows whose features are equal.
enum class Duplicates : std::uint8_t {
  together,    ///< They are copies, and share a split key.
  one_by_one,  ///< They are separate events: each occurrence has its own split key.
  // No new rule gets these, which hash the target too. Saved models find their test rows by them.
  by_target,
  apart,
};
inline constexpr Names<Duplicates, 4> duplicates_names{
    {"together", "one_by_one", "by_target", "apart"}};

/// The rows of one file that the model of `init_from` may have trained on.
struct SeenRows {
  KnownRows rows{};
  SplitKeySet unseen_keys{};          ///< It has never trained on rows with these keys.
  std::size_t first_rows = SIZE_MAX;  ///< The file's later rows are new, whatever they look like.

  [[nodiscard]] bool may_include(const RowFacts& facts, double split_key) const {
    return facts.number < first_rows && !unseen_keys.contains(split_key) &&
           !rows.excludes(facts.fingerprint);
  }
};

struct SplitRule {
  std::uint64_t salt = 0;
  Duplicates duplicates = Duplicates::together;
  bool has_events = false;  ///< Whether an equal row in another file is a new one.
  // A row goes to the first of these that contains its key.
  SplitKeySet test{};
  std::vector<SplitKeySet> rounds{};  ///< In a cross-validation, the last is this run's fold.
  SplitKeySet validation{};
  std::vector<SplitKeySet> folds{};  ///< An ensemble's folds run from the last to the second.

  std::optional<SeenRows> inherited{};  ///< The model of `init_from` saw these.
  bool excludes_inherited = false;      ///< Whether those rows are never held out.

  /// Whether each member goes on from one that has never trained on its fold.
  bool keeps_folds = false;

  /// Counts the folds of the training rows.
  [[nodiscard]] std::size_t fold_count() const { return folds.size() + 1; }
  [[nodiscard]] std::size_t part_of(bool is_inherited, double split_key, bool by_time) const;
};

/// What a model keeps so that no row is called held-out after it has trained on it.
struct Provenance {
  SplitRule rule;
  KnownRows trained{};
  KnownRows validated{};  ///< The rows on which a threshold and intervals are fitted.

  /// Returns its own training rows, and those of the models that it started from.
  [[nodiscard]] KnownRows all_trained() const;
  /// Returns the keys of the test rows, and if asked of the validation rows, that none of those
  /// models trained on.
  [[nodiscard]] SplitKeySet unseen_keys(bool with_validation) const;
  /// Whether a file's rows have the split keys that they had in training.
  [[nodiscard]] bool keeps_split_keys(const FileDigester& file, const SplitSpec& split) const;
  /// Returns how many of a file's first rows may be known ones. `is_own` says that the file is the
  /// training file as it is now.
  [[nodiscard]] std::size_t first_rows_of(const FileDigester& file, bool is_own) const;
};

/// Gives the rows of a file their split keys, a table at a time. Rows without a target get NaN.
class SplitKeyMaker {
 public:
  SplitKeyMaker(const DataSpec& data, const SplitRule& rule)
      : by_(data.split.by),
        case_sensitive_(data.cells.case_sensitive),
        salt_(rule.salt),
        duplicates_(rule.duplicates) {}

  [[nodiscard]] std::vector<double> split_keys(const Table& table, const Truth& truth,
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
        key_maker_(data, rule_),
        by_time_(data.split.by == SplitSpec::By::time) {}

  /// It also puts rows with equal split keys into one cluster, and marks those that are inherited.
  [[nodiscard]] std::vector<std::size_t> parts_of(const Table& table, const Truth& truth,
                                                  std::span<RowFacts> facts);
  /// Returns the keys of the last block's rows.
  [[nodiscard]] const std::vector<double>& split_keys() const { return split_keys_; }

 private:
  SplitRule rule_;
  SplitKeyMaker key_maker_;
  bool by_time_;
  std::vector<double> split_keys_;
};

}  // namespace vnet
