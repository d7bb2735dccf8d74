#include "vnet/engine/cluster/mpi/sum.hpp"

#include <algorithm>
#include <functional>

namespace vnet {
namespace {

// Below this, a message for every pair of ranks costs more than MPI's tree.
constexpr std::size_t fewest_in_a_slice = 4'096;

}  // namespace

std::span<float> MpiSum::slice(std::size_t rank) const {
  const std::size_t first = values_.size() * rank / ranks_;
  return values_.subspan(first, values_.size() * (rank + 1) / ranks_ - first);
}

std::span<float> MpiSum::arrival(std::size_t turn) {
  const std::size_t size = slice(rank_).size();
  return std::span(arrivals_).subspan((turn - 1) * size, size);
}

// Both stages can share the tag, since messages between two ranks keep their order.
void MpiSum::exchange(std::size_t other, std::span<const float> out, std::span<float> in) {
  MPI_Irecv(in.data(), static_cast<int>(in.size()), MPI_FLOAT, static_cast<int>(other), tag_,
            MPI_COMM_WORLD, &requests_.emplace_back());
  MPI_Isend(out.data(), static_cast<int>(out.size()), MPI_FLOAT, static_cast<int>(other), tag_,
            MPI_COMM_WORLD, &requests_.emplace_back());
}

void MpiSum::begin(std::span<float> values) {
  values_ = values;
  if (values.size() < fewest_in_a_slice * ranks_) {
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_FLOAT, MPI_SUM,
                   MPI_COMM_WORLD, &requests_.emplace_back());
    return;
  }
  stage_ = Stage::collecting;
  arrivals_.resize((ranks_ - 1) * slice(rank_).size());
  for (std::size_t turn = 1; turn < ranks_; ++turn) {
    const std::size_t other = (rank_ + turn) % ranks_;
    exchange(other, slice(other), arrival(turn));
  }
}

bool MpiSum::advance() {
  int finished = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &finished, MPI_STATUSES_IGNORE);
  if (finished == 0) return false;
  requests_.clear();
  if (stage_ == Stage::spreading) return true;

  stage_ = Stage::spreading;
  const std::span own = slice(rank_);
  for (std::size_t turn = 1; turn < ranks_; ++turn)
    std::ranges::transform(own, arrival(turn), own.begin(), std::plus{});
  for (std::size_t turn = 1; turn < ranks_; ++turn) {
    const std::size_t other = (rank_ + turn) % ranks_;
    exchange(other, own, slice(other));
  }
  return false;
}

}  // namespace vnet
