#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "vnet/data/dataset/bloom_filter.hpp"
#include "vnet/data/dataset/bottom_k_sketch.hpp"
#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// Hashes of a whole file. Where equal rows are separate events, only these tell the
/// training file from another.
struct FileDigest {
  std::size_t rows = 0;
  std::uint64_t content = 0;  ///< This hashes the features, whatever the order of the rows.
  std::uint64_t order = 0;    ///< This hashes the features and the targets, in their order.
};

/// The rows that a model has seen, in its own training and in that of the models that it started
/// from.
struct KnownRows {
  std::vector<std::shared_ptr<const BloomFilter>> filters{};
  std::optional<BottomKSketch> sketch{};  ///< Older formats kept this in place of filters.
  std::vector<FileDigest> files{};        ///< The latest comes first.

  [[nodiscard]] bool contains(std::uint64_t fingerprint) const;
  /// Whether a row that it does not contain is surely new.
  [[nodiscard]] bool can_tell(std::uint64_t fingerprint) const {
    return !sketch || sketch->can_tell(fingerprint);
  }
  [[nodiscard]] bool excludes(std::uint64_t fingerprint) const {
    return can_tell(fingerprint) && !contains(fingerprint);
  }
  /// Returns the share of new rows that it mistakes for known ones.
  [[nodiscard]] double false_positive_rate() const;
  [[nodiscard]] KnownRows with(const KnownRows& earlier) const;
};

/// Whether so many matches among so many rows are more than the Bloom filters' false positives
/// would explain.
[[nodiscard]] bool is_beyond_chance(double matches, double rows, const KnownRows& known);

/// Hashes a file as its blocks pass. It also hashes the prefix that is as long as each known file,
/// to recognise a file that has grown.
class FileDigester {
 public:
  explicit FileDigester(std::span<const FileDigest> known = {});

  void add(const Truth& truth, std::span<const RowFacts> facts);

  [[nodiscard]] const FileDigest& whole() const { return whole_; }
  /// Whether this file starts with the rows of a known one, in any order or in that one's.
  [[nodiscard]] bool starts_with(const FileDigest& known) const {
    return starts_.at(known.rows).content == known.content;
  }
  [[nodiscard]] bool starts_exactly_with(const FileDigest& known) const {
    return starts_.at(known.rows).order == known.order;
  }

 private:
  FileDigest whole_;
  std::map<std::size_t, FileDigest> starts_;
};

}  // namespace vnet
