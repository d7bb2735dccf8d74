#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace vnet {

/// One array's sum over the ranks, under way. It keeps its memory from one step to the next.
///
/// Each rank adds up one slice and sends the result to all others. Open MPI's own non-blocking sum
/// would, among few ranks, leave all of that to one of them, in memory that it maps anew each time.
class MpiSum {
 public:
  /// `tag` tells it from the other sums that are under way.
  MpiSum(std::size_t rank, std::size_t ranks, int tag) : rank_(rank), ranks_(ranks), tag_(tag) {}

  void begin(std::span<float> values);
  /// Does what can be done without waiting, and returns whether the sum is complete.
  bool advance();

 private:
  enum class Stage : std::uint8_t { collecting, spreading };

  [[nodiscard]] std::span<float> slice(std::size_t rank) const;
  [[nodiscard]] std::span<float> arrival(std::size_t turn);
  void exchange(std::size_t other, std::span<const float> out, std::span<float> in);

  std::size_t rank_, ranks_;
  int tag_;
  Stage stage_ = Stage::spreading;
  std::span<float> values_;
  std::vector<float> arrivals_;
  std::vector<MPI_Request> requests_;
};

}  // namespace vnet
