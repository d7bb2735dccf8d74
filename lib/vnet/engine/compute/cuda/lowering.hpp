#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "vnet/engine/compute/backend.hpp"
#include "vnet/engine/compute/cuda/queue.hpp"

namespace vnet::cuda {

/// Turns operations into kernels and products on a queue, and owns the memory that only they use.
class Lowering {
 public:
  /// `queue` must outlive it.
  explicit Lowering(Queue& queue) : queue_(&queue) {}

  void begin(const Step& step);
  void add(const Operation& operation);
  [[nodiscard]] LossTally take_loss();

 private:
  enum class Use : std::uint8_t {
    left_operand,
    right_operand,
    workspace,
    result,
    bias_result,
    clip_scale
  };
  /// Successive operations of one group work on different tensors, so they need no fence.
  enum class Group : std::uint8_t { none, gathers, updates, averages };
  struct Scratch {
    std::size_t bytes = 0;
    std::byte* data = nullptr;
  };
  struct Factor {
    Matrix matrix;
    bool transposed = false;
  };

  [[nodiscard]] static Group group_of(const Operation& operation);
  template <class Value>
  [[nodiscard]] Value* scratch(Use use, std::size_t count);
  void open(const void* identity);
  /// Opens the operation with this cargo, and returns where the GPU will find its two parts.
  template <class Job>
  std::pair<const Job*, const Route*> open(const void* identity, const Job& job,
                                           std::span<const Route> routes = {});

  [[nodiscard]] PerElement batch(const Matrix& matrix) const {
    return {matrix.rows, step_.samples};
  }
  [[nodiscard]] Matrix in_use(const Matrix& batch) const {
    return batch.first_columns(step_.samples);
  }
  [[nodiscard]] const ProductPlan* plan_for(const ProductShape& shape);
  template <class Epilogue = kernel::NoEpilogue>
  void multiply(const Factor& left, const Factor& right, const Matrix& result, Precision precision,
                const Epilogue& epilogue = {});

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
  Group group_ = Group::none;
  const float* clip_scale_ = nullptr;  // It is null until this step has clipped.
  std::vector<std::shared_ptr<std::byte>> memory_;
  std::map<Use, Scratch> scratch_;
  std::map<std::size_t, kernel::Loss::Tally*> tallies_by_capacity_;
  std::map<ProductShape, std::optional<ProductPlan>> plans_;
};

}  // namespace vnet::cuda
