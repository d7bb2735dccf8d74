#include "vnet/data/dataset/rows.hpp"

#include <numeric>

#include "vnet/core/machine.hpp"

namespace vnet {
namespace {

class RowsInMemory final : public Rows::Store {
 public:
  RowsInMemory(Chunk own, std::size_t on_all_ranks, Ranks& ranks)
      : own_(std::move(own)), size_(on_all_ranks), ranks_(&ranks) {}

  [[nodiscard]] std::span<const std::size_t> chunk_sizes() const override { return {&size_, 1}; }
  [[nodiscard]] Chunk load(std::size_t /*chunk*/) const override { return own_; }
  [[nodiscard]] const Chunk& sample() const override { return own_; }
  [[nodiscard]] bool is_resident() const override { return true; }
  [[nodiscard]] std::vector<std::size_t> count_strata(const Targets& targets) const override {
    return vnet::count_strata(targets, own_.data->truth, own_.rows);
  }
  [[nodiscard]] Ranks& ranks() const override { return *ranks_; }

  [[nodiscard]] Rows shared_out(Ranks& ranks) const override {
    const std::size_t count = ranks.share().owned_below(size_);
    const auto data = std::make_shared<Dataset>(own_.data->with_rows(count));
    std::vector<std::byte> record(data->record_bytes());
    for (std::size_t i = 0; i < count; ++i) {
      own_.data->read_record(own_.rows[i * ranks.size() + ranks.rank()], record.data());
      data->write_record(i, record.data());
    }
    return Rows(std::make_shared<RowsInMemory>(Chunk{data, all_rows(count)}, size_, ranks));
  }

 private:
  Chunk own_;
  std::size_t size_;
  Ranks* ranks_;
};

// Rows on disk, of which each chunk is changed as it is loaded.
class ChangedRows final : public Rows::Store {
 public:
  ChangedRows(Rows rows, std::function<Chunk(Chunk)> change, std::span<const std::size_t> sizes)
      : rows_(std::move(rows)),
        change_(std::move(change)),
        sample_(change_(rows_->sample())),
        sizes_(sizes.begin(), sizes.end()) {}

  [[nodiscard]] std::span<const std::size_t> chunk_sizes() const override { return sizes_; }
  [[nodiscard]] Chunk load(std::size_t chunk) const override { return change_(rows_->load(chunk)); }
  void prefetch(std::size_t chunk) const override { rows_->prefetch(chunk); }
  [[nodiscard]] const Chunk& sample() const override { return sample_; }
  [[nodiscard]] bool is_resident() const override { return false; }
  [[nodiscard]] std::vector<std::size_t> count_strata(const Targets& targets) const override {
    std::vector<std::size_t> counts(targets.strata());
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      const auto [data, rows] = load(i);
      std::ranges::transform(counts, vnet::count_strata(targets, data->truth, rows), counts.begin(),
                             std::plus{});
    }
    return counts;
  }
  [[nodiscard]] Ranks& ranks() const override { return rows_->ranks(); }
  [[nodiscard]] Rows shared_out(Ranks& ranks) const override {
    return Rows(std::make_shared<ChangedRows>(rows_->shared_out(ranks), change_, sizes_));
  }

 private:
  Rows rows_;
  std::function<Chunk(Chunk)> change_;
  Chunk sample_;
  std::vector<std::size_t> sizes_;
};

}  // namespace

Rows::Rows() : Rows(std::make_shared<Dataset>(), {}) {}

Rows::Rows(std::shared_ptr<const Dataset> data, RowList rows) {
  const std::size_t count = rows.size();
  store_ = std::make_shared<RowsInMemory>(Chunk{std::move(data), std::move(rows)}, count, alone());
}

std::size_t Rows::size() const {
  const std::span sizes = store_->chunk_sizes();
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

Feed Rows::feed() const {
  const std::span sizes = store_->chunk_sizes();
  return {.chunk_sizes = {sizes.begin(), sizes.end()},
          .load =
              [store = store_](std::size_t index) {
                auto [data, rows] = store->load(index);
                return Feed::Chunk{std::move(data), std::move(rows)};
              },
          .prefetch = [store = store_](std::size_t index) { store->prefetch(index); },
          .example = store_->sample().data,
          .is_resident = store_->is_resident(),
          .ranks = &store_->ranks()};
}

void Rows::for_each_chunk(const std::function<void(const Chunk&)>& visit) const {
  if (store_->is_resident()) return visit(store_->sample());
  const std::size_t chunks = store_->chunk_sizes().size();
  for (std::size_t index = 0; index < chunks; ++index) {
    const Chunk chunk = store_->load(index);
    if (index + 1 < chunks) store_->prefetch(index + 1);
    visit(chunk);
  }
}

Rows rows_where(const Rows& rows, std::function<bool(const RowFacts&)> passes) {
  const auto thinned = [passes = std::move(passes)](Chunk chunk) {
    std::erase_if(chunk.rows, [&](std::uint32_t row) { return !passes(chunk.data->facts[row]); });
    return chunk;
  };
  if (rows->is_resident()) return {rows->sample().data, thinned(rows->sample()).rows};
  std::vector<std::size_t> sizes;
  rows.for_each_chunk([&](const Chunk& chunk) { sizes.push_back(thinned(chunk).rows.size()); });
  return Rows(std::make_shared<ChangedRows>(rows, thinned, sizes));
}

MemberRows with_changed_inputs(const MemberRows& rows,
                               const std::function<void(Dataset&)>& change) {
  const auto changed = [change](Chunk chunk) {
    const auto data = std::make_shared<Dataset>(*chunk.data);
    change(*data);
    return Chunk{data, std::move(chunk.rows)};
  };
  const auto on_disk = [&](const Rows& some) {
    return Rows(std::make_shared<ChangedRows>(some, changed, some->chunk_sizes()));
  };
  if (!rows.train->is_resident()) return {on_disk(rows.train), on_disk(rows.validation)};
  const Chunk& train = rows.train->sample();
  require_room_for_rows(static_cast<double>(train.data->rows() * train.data->record_bytes()),
                        "a member's own inputs");
  const auto data = changed(train).data;
  return {{data, train.rows}, {data, rows.validation->sample().rows}};
}

}  // namespace vnet
