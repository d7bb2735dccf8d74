#include "vnet/dataset/rows.hpp"

#include <numeric>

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
  [[nodiscard]] std::vector<std::size_t> count_strata(const Objective& objective) const override {
    return objective.count_strata(own_.data->truth, own_.rows);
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

void Rows::for_each_chunk(const std::function<void(const Chunk&)>& visit) const {
  if (store_->is_resident()) return visit(store_->sample());
  const std::size_t chunks = store_->chunk_sizes().size();
  for (std::size_t index = 0; index < chunks; ++index) {
    const Chunk chunk = store_->load(index);
    if (index + 1 < chunks) store_->prefetch(index + 1);
    visit(chunk);
  }
}

}  // namespace vnet
