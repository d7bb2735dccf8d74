#include "vnet/engine/compute/cpu/cpu_backend.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "vnet/core/error.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"
#include "vnet/engine/compute/cpu/panels.hpp"
#include "vnet/engine/compute/cpu/processor.hpp"

namespace vnet::cpu {
namespace {

// Calls `visit(element, host index)` a panel at a time, which keeps both sides in the cache.
template <class Visit>
void for_each_element(Matrix matrix, HostOrder order, const Visit& visit) {
  const std::size_t row_step = order == HostOrder::same ? matrix.columns : 1;
  const std::size_t column_step = order == HostOrder::same ? 1 : matrix.rows;
  for (std::size_t first = 0; first < matrix.columns; first += panel) {
    const std::size_t count = std::min(panel, matrix.columns - first);
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      float* const line = at(matrix, row, first);
      if (column_step == 1 && count == panel) {  // the usual case, spelt out so that it vectorises
        for (std::size_t i = 0; i < panel; ++i) visit(line[i], row * row_step + first + i);
        continue;
      }
      for (std::size_t i = 0; i < count; ++i) {
        visit(line[i], row * row_step + (first + i) * column_step);
      }
    }
  }
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(Kernels kernels, std::size_t threads) : context_(threads), kernels_(kernels) {}

  [[nodiscard]] std::string simd() const override { return std::string(kernels_.name); }
  [[nodiscard]] std::size_t threads() const override { return context_.pool.threads(); }

  void limit_threads(std::size_t threads) override { context_.pool.limit(threads); }

  Buffer allocate(std::size_t rows, std::size_t columns) override {
    const std::size_t stride = panel_stride(rows);
    const std::size_t floats = stride * divide_up(columns, panel);
    require_memory(static_cast<double>(floats) * sizeof(float), "the network");
    constexpr std::align_val_t cache_line{panel * sizeof(float)};
    const std::shared_ptr<void> memory(operator new(floats * sizeof(float), cache_line),
                                       [](void* data) { operator delete(data, cache_line); });
    prefer_huge_pages(memory.get(), floats * sizeof(float));
    auto* const data = static_cast<float*>(memory.get());
    std::fill_n(data, floats, 0.0F);
    return {memory, {data, rows, columns, stride}};
  }

  void write(const float* host, HostOrder order, Matrix matrix) override {
    for_each_element(matrix, order, [host](float& element, std::size_t i) { element = host[i]; });
  }

  void read(Matrix matrix, HostOrder order, float* host) override {
    for_each_element(matrix, order, [host](float element, std::size_t i) { host[i] = element; });
  }

  void write_fetched(const Fetch& fetch, HostOrder order, Matrix matrix) override {
    constexpr std::size_t floats_in_cache = 16 << 10;
    const bool by_rows = order == HostOrder::same;
    const std::size_t lines = by_rows ? matrix.rows : matrix.columns;
    const std::size_t length = by_rows ? matrix.columns : matrix.rows;
    const std::size_t step = std::min(lines, divide_up(floats_in_cache, length * panel) * panel);
    std::vector<float> buffer(step * length);
    for (std::size_t first = 0; first < lines; first += step) {
      const std::size_t count = std::min(step, lines - first);
      fetch(first * length, std::span(buffer).first(count * length));
      write(buffer.data(), order,
            by_rows ? Matrix{at(matrix, first, 0), count, length, matrix.stride}
                    : Matrix{at(matrix, 0, first), length, count, matrix.stride});
    }
  }

  std::span<float> lend(Matrix matrix) override {
    return {matrix.data, matrix.stride * divide_up(matrix.columns, panel)};
  }

  [[nodiscard]] bool multiplies_in(Precision precision) const override {
    return precision == Precision::float32 ||
           (precision == Precision::bfloat16 && kernels_.has_bfloat16);
  }

  void begin(const Step& step) override {
    context_.step = step;
    if (!multiplies_in(step.precision)) context_.step.precision = Precision::float32;
  }

  void run(std::span<const Operation> operations) override {
    const FlushDenormals flush;
    kernels_.run(context_, operations);
  }

  LossTally take_loss() override { return std::exchange(context_.tally, {}); }

 private:
  Context context_;
  Kernels kernels_;
};

}  // namespace

std::optional<Kernels> chosen_kernels() {
  const std::vector<std::string> widest_first{"avx512", "avx2", "neon", "none"};
  const std::string_view setting = environment_variable("VNET_SIMD");
  const std::string cap = setting.empty() ? "avx512" : ascii_lower(setting);
  const auto allowed = std::ranges::find(widest_first, cap);
  if (allowed == widest_first.end()) {
    throw Error(Failure::usage, "VNET_SIMD is " + quote(cap) + ", which is no instruction set",
                suggest(cap, widest_first));
  }
  for (const Kernels& kernels : supported_kernels()) {
    if (std::ranges::find(widest_first, kernels.name) >= allowed) return kernels;
  }
  return std::nullopt;
}

std::unique_ptr<Backend> make_backend(Kernels kernels, std::size_t threads) {
  return std::make_unique<CpuBackend>(kernels, threads);
}

}  // namespace vnet::cpu
