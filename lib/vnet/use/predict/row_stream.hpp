#pragma once

#include <functional>

#include "vnet/use/inference.hpp"
#include "vnet/use/predict/prediction.hpp"

namespace vnet {

/// The input of a command that answers each row with a line.
class RowStream {
 public:
  /// The inference and the job must outlive it.
  RowStream(const Inference& inference, const PredictionJob& job, Notes& notes);

  [[nodiscard]] ScoringReader& reader() { return reader_; }

  /// Types a block that was taken, and has `append` add its lines to `out`. If the job keeps going,
  /// a line that is refused gets its error instead. Returns how many did.
  std::size_t answer(Block& block, UnusualValues& unusual, RowText& out,
                     const std::function<void(const Block&)>& append);

  /// The warnings about all blocks.
  void conclude(const UnusualValues& unusual, std::size_t refused, std::size_t escaped,
                Notes& notes) const;

 private:
  const Preprocessing* preprocessing_;
  bool keeps_going_;
  ScoringReader reader_;
};

void note_escaped_cells(std::size_t escaped, Notes& notes);

}  // namespace vnet
