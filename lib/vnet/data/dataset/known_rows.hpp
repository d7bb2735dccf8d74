#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "vnet/data/dataset/row_facts.hpp"
#include "vnet/data/dataset/row_filter.hpp"
#include "vnet/data/dataset/row_sketch.hpp"
#include "vnet/data/targets/truth.hpp"

namespace vnet {

/// A whole file in a few numbers. Where equal rows are separate events, only this tells the
/// training file from another.
struct FileMark {
  std::size_t rows = 0;
  std::uint64_t content = 0;  ///< Of the rows' features, in any order.
  std::uint64_t order = 0;    ///< Of the rows as they stand, with their targets.
};

/// The rows that a model has met, in its own training and in that of the models that it started
/// from.
struct KnownRows {
  std::vector<std::shared_ptr<const RowFilter>> filters{};
  std::optional<RowSketch> sketch{};  ///< Of a model that kept only a sample of them.
  std::vector<FileMark> files{};      ///< The latest first.

  [[nodiscard]] bool contains(std::uint64_t fingerprint) const;
  /// Whether a row that it does not contain is surely new.
  [[nodiscard]] bool judges(std::uint64_t fingerprint) const {
    return !sketch || sketch->judges(fingerprint);
  }
  [[nodiscard]] bool excludes(std::uint64_t fingerprint) const {
    return judges(fingerprint) && !contains(fingerprint);
  }
  /// The share of new rows that it takes for known ones.
  [[nodiscard]] double false_share() const;
  [[nodiscard]] KnownRows with(const KnownRows& earlier) const;
};

/// Whether so many matches among so many rows are more than the filters make up by themselves.
[[nodiscard]] bool is_beyond_chance(double matches, double rows, const KnownRows& known);

/// Marks a file as its blocks pass, and also its first rows, to the length of each known file.
class FileMarker {
 public:
  explicit FileMarker(std::span<const FileMark> known = {});

  void add(const Truth& truth, std::span<const RowFacts> facts);

  [[nodiscard]] const FileMark& whole() const { return whole_; }
  /// Whether this file starts with the rows of a known one, in any order or in that one's.
  [[nodiscard]] bool starts_with(const FileMark& known) const {
    return starts_.at(known.rows).content == known.content;
  }
  [[nodiscard]] bool starts_exactly_with(const FileMark& known) const {
    return starts_.at(known.rows).order == known.order;
  }

 private:
  FileMark whole_;
  std::map<std::size_t, FileMark> starts_;
};

}  // namespace vnet
