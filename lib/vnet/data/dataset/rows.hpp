#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "vnet/data/dataset/dataset.hpp"
#include "vnet/engine/cluster/ranks.hpp"

namespace vnet {

/// Rows that are in memory together. Each rank holds those at the positions that it owns.
struct Chunk {
  std::shared_ptr<const Dataset> data;
  RowList rows;
};

/// Training, validation or test rows, wherever they are kept. They never change, and are cheap to
/// copy.
class Rows {
 public:
  /// A store keeps rows in memory or on disk. Sizes count the rows of all ranks.
  class Store {
   public:
    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    [[nodiscard]] virtual std::span<const std::size_t> chunk_sizes() const = 0;
    [[nodiscard]] virtual Chunk load(std::size_t chunk) const = 0;
    /// Starts to fetch a chunk that will soon be loaded.
    virtual void prefetch(std::size_t /*chunk*/) const {}
    /// Returns all rows if they are resident, and else a random sample that stays in memory.
    [[nodiscard]] virtual const Chunk& sample() const = 0;
    [[nodiscard]] virtual bool is_resident() const = 0;
    [[nodiscard]] virtual std::vector<std::size_t> count_strata(const Targets& targets) const = 0;
    /// Returns the ranks that hold a shard each.
    [[nodiscard]] virtual Ranks& ranks() const = 0;
    /// Shards the rows over the ranks. In memory, it keeps only those that this rank owns.
    [[nodiscard]] virtual Rows shared_out(Ranks& ranks) const = 0;
  };

  /// Makes an empty set.
  Rows();
  /// Keeps the rows in memory.
  Rows(std::shared_ptr<const Dataset> data, RowList rows);
  explicit Rows(std::shared_ptr<const Store> store) : store_(std::move(store)) {}

  const Store* operator->() const { return store_.get(); }
  explicit operator bool() const { return size() > 0; }
  [[nodiscard]] std::size_t size() const;

  /// Presents the rows to the training loop.
  [[nodiscard]] Feed feed() const;
  /// Loads one chunk after another.
  void for_each_chunk(const std::function<void(const Chunk&)>& visit) const;

 private:
  std::shared_ptr<const Store> store_;
};

/// Keeps the rows whose facts pass the test.
[[nodiscard]] Rows rows_where(const Rows& rows, std::function<bool(const RowFacts&)> passes);

/// The rows that one network trains on, and those that validate its epochs. In an ensemble, the
/// latter are its own fold.
struct MemberRows {
  Rows train, validation;
};

/// Gives the member's rows other inputs. `change` gets a copy of each chunk's data as it is loaded.
[[nodiscard]] MemberRows with_changed_inputs(const MemberRows& rows,
                                             const std::function<void(Dataset&)>& change);

}  // namespace vnet
