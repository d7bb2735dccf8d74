// Ranks on MPI, whose default handler ends every rank if a call fails.

#include <mpi.h>

#include <algorithm>
#include <cstdint>

#include "vnet/engine/cluster/mpi/entry.hpp"
#include "vnet/engine/cluster/mpi/sum.hpp"

namespace vnet {
namespace {

// MPI counts in ints.
constexpr std::size_t most_in_a_call = std::size_t{1} << 28;

std::size_t size_of(MPI_Comm group) {
  int size = 0;
  MPI_Comm_size(group, &size);
  return static_cast<std::size_t>(size);
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    size_ = size_of(MPI_COMM_WORLD);
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    neighbours_ = size_of(machine);
    MPI_Comm_free(&machine);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  [[nodiscard]] std::size_t rank() const override { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] std::size_t neighbours() const override { return neighbours_; }

  std::vector<std::string> gather(std::string_view bytes) override {
    const std::uint64_t own_size = bytes.size();
    std::vector<std::uint64_t> sizes(size_);
    MPI_Allgather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    std::vector<std::string> all(size_);
    all[rank()] = bytes;
    std::vector<MPI_Request> requests;
    for (std::size_t source = 0; source < size_; ++source) {
      all[source].resize(sizes[source]);
      for (std::size_t first = 0; first < sizes[source]; first += most_in_a_call) {
        MPI_Ibcast(&all[source][first],
                   static_cast<int>(std::min<std::size_t>(most_in_a_call, sizes[source] - first)),
                   MPI_BYTE, static_cast<int>(source), MPI_COMM_WORLD, &requests.emplace_back());
      }
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return all;
  }

  void begin_sum(std::span<float> values) override {
    for (std::size_t first = 0; first < values.size(); first += most_in_a_call) {
      begin_part(values.subspan(first, std::min(most_in_a_call, values.size() - first)));
    }
    advance_sums();  // Open MPI moves messages only inside its calls
  }

  void finish_sums() override {
    while (!advance_sums()) {
    }
    under_way_ = 0;
  }

  void abort(int exit_code) override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

 private:
  void begin_part(std::span<float> values) {
    // On one machine the ranks' own cores do the copying, so waiting would hide nothing, and the
    // gradient is still in their caches now.
    if (neighbours_ == size_) {
      MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_FLOAT,
                    MPI_SUM, MPI_COMM_WORLD);
      return;
    }
    if (under_way_ == sums_.size()) sums_.emplace_back(rank(), size_, static_cast<int>(under_way_));
    sums_[under_way_++].begin(values);
  }

  bool advance_sums() {
    bool complete = true;
    for (MpiSum& sum : std::span(sums_).first(under_way_)) complete = sum.advance() && complete;
    return complete;
  }

  int rank_ = 0;
  std::size_t size_ = 1;
  std::size_t neighbours_ = 1;
  std::vector<MpiSum> sums_;
  std::size_t under_way_ = 0;
};

}  // namespace
}  // namespace vnet

vnet::Ranks* vnet_join_mpi() { return new vnet::MpiRanks(); }
