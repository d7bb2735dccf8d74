// The back end for an NVIDIA GPU: its memory, and the moves between that and the host's.

#include <map>
#include <vector>

#include "vnet/engine/compute/cuda/entry.hpp"
#include "vnet/engine/compute/cuda/lowering.hpp"
#include "vnet/engine/compute/cuda/resident_rows.hpp"

namespace vnet::cuda {
namespace {

// Tensor cores want every column on a multiple of 16 bytes, in bfloat16 too. A vector stays packed.
constexpr std::size_t stride_for(std::size_t rows) { return rows == 1 ? 1 : (rows + 7) / 8 * 8; }

std::size_t floats_in(const Matrix& matrix) { return matrix.stride * matrix.columns; }

// Calls `visit(index in the device's layout, index on the host)` for each element.
template <class Visit>
void for_each_index(const Matrix& matrix, HostOrder order, const Visit& visit) {
  for (std::size_t column = 0; column < matrix.columns; ++column) {
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      visit(column * matrix.stride + row,
            order == HostOrder::same ? row * matrix.columns + column : column * matrix.rows + row);
    }
  }
}

class CudaBackend final : public Backend {
 public:
  [[nodiscard]] std::string simd() const override { return "cuda"; }
  [[nodiscard]] std::size_t threads() const override { return 1; }
  [[nodiscard]] bool multiplies_in(Precision /*precision*/) const override { return true; }
  // Some milliseconds of a large GPU, beside which one wait for the loss is cheap.
  [[nodiscard]] std::size_t multiply_adds_in_a_burst() const override { return 100'000'000'000; }

  Buffer allocate(std::size_t rows, std::size_t columns) override {
    queue_.forget_graphs();
    Matrix matrix{nullptr, rows, columns, stride_for(rows)};
    const std::shared_ptr memory = queue_.allocate(floats_in(matrix) * sizeof(float));
    matrix.data = reinterpret_cast<float*>(memory.get());
    return {memory, matrix};
  }

  void write(const float* host, HostOrder order, Matrix matrix) override {
    passing_.assign(floats_in(matrix), 0);
    for_each_index(matrix, order, [&](std::size_t own, std::size_t i) { passing_[own] = host[i]; });
    upload(passing_, matrix.data);
  }

  void read(Matrix matrix, HostOrder order, float* host) override {
    download(matrix, passing_);
    for_each_index(matrix, order, [&](std::size_t own, std::size_t i) { host[i] = passing_[own]; });
  }

  std::span<float> lend(Matrix matrix) override {
    download(matrix, on_loan_[matrix.data]);
    return on_loan_[matrix.data];
  }

  void take_back() override {
    for (const auto& [device, values] : on_loan_) upload(values, device);
    on_loan_.clear();
  }

  std::shared_ptr<const void> make_resident(std::span<const std::byte> rows) override {
    return cuda::make_resident(rows, queue_);
  }

  void begin(const Step& step) override { lowering_.begin(step); }

  void run(std::span<const Operation> operations) override {
    for (const Operation& operation : operations) lowering_.add(operation);
  }

  LossTally take_loss() override { return lowering_.take_loss(); }

 private:
  void upload(std::span<const float> values, float* device) {
    if (!values.empty()) queue_.copy(values.data(), device, values.size_bytes());
  }

  void download(const Matrix& matrix, std::vector<float>& values) {
    values.resize(floats_in(matrix));
    if (!values.empty()) queue_.copy(matrix.data, values.data(), values.size() * sizeof(float));
  }

  Queue queue_;
  Lowering lowering_{queue_};
  std::vector<float> passing_;
  std::map<float*, std::vector<float>> on_loan_;
};

}  // namespace
}  // namespace vnet::cuda

vnet::Backend* vnet_make_cuda_backend() {
  vnet::cuda::require_gpu();
  return new vnet::cuda::CudaBackend();
}
