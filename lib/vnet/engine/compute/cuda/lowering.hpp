#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/compute/cuda/queue.hpp"

namespace vnet::cuda {

/// Turns operations into kernels and products on a queue, and owns the memory that only they use.
class Lowering {
 public:
  /// `queue` must outlive it.
  explicit Lowering(Queue& queue);

  void begin(const Step& step);
  void add(const Operation& operation);
  [[nodiscard]] LossTally take_loss();

 private:
  enum class Use : std::uint8_t { left_operand, right_operand, result };
  struct Scratch {
    std::size_t bytes = 0;
    std::byte* data = nullptr;
  };
  struct Factor {
    Matrix matrix;
    bool transposed = false;
  };

  template <class Value>
  [[nodiscard]] Value* scratch(Use use, std::size_t count);
  /// Opens the operation on the queue, with these values as its cargo.
  template <class Value>
  const Value* open(const void* identity, std::span<const Value> cargo);
  void open(const void* identity);
  const Step* open_with_step(const void* identity);

  [[nodiscard]] PerElement batch(const Matrix& matrix) const {
    return {matrix.rows, step_.samples};
  }
  [[nodiscard]] Matrix in_use(const Matrix& batch) const {
    return batch.first_columns(step_.samples);
  }
  [[nodiscard]] const void* operand(const Matrix& matrix, Use use);
  /// Returns false, and adds nothing, if there is no product with that epilogue.
  bool multiply(const Factor& left, const Factor& right, const Matrix& result,
                cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT, const Matrix& bias = {});

  void lower(const op::Gather& op);
  void lower(const op::Activate& op);
  void lower(const op::ActivateGradient& op);
  void lower(const op::Affine& op);
  void lower(const op::InputGradient& op);
  void lower(const op::ParameterGradient& op);
  void lower(const op::Softmax& op);
  void lower(const op::SoftmaxGradient& op);
  void lower(const op::Dropout& op);
  void lower(const op::BatchNorm& op);
  void lower(const op::BatchNormGradient& op);
  void lower(const op::LayerNorm& op);
  void lower(const op::LayerNormGradient& op);
  void lower(const op::Embed& op);
  void lower(const op::EmbedGradient& op);
  void lower(const op::Add& op);
  void lower(const op::Loss& op);
  void lower(const op::ClipGradients& op);
  void lower(const op::Update& op);
  void lower(const op::Muon& op);
  void lower(const op::Clamp& op);
  void lower(const op::Average& op);

  Queue* queue_;
  Step step_;
  bool clipped_ = false;
  std::vector<std::shared_ptr<std::byte>> memory_;
  std::array<Scratch, 3> scratch_;
  kernel::TallyLoss::Tally* tally_;
  float* clip_scale_;
};

}  // namespace vnet::cuda
