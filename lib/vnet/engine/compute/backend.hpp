#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vnet/engine/compute/device.hpp"
#include "vnet/engine/compute/operations.hpp"

namespace vnet {

/// The losses that a back end has added up since it was last asked.
struct LossTally {
  double sum = 0;
  std::optional<std::uint64_t> first_diverged_step;

  void add(double loss, std::uint64_t step) {
    sum += loss;
    if (!std::isfinite(sum) && !first_diverged_step) first_diverged_step = step;
  }
};

/// Memory and the fused operations on it. `run` returns nothing to the host, so a back end is free
/// to queue the work; `read` and `take_loss` wait for it.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// The vector instructions in use, for reports.
  [[nodiscard]] virtual std::string simd() const = 0;
  [[nodiscard]] virtual std::size_t threads() const = 0;
  /// A request to use fewer for now. Only a back end whose results do not depend on them heeds it.
  virtual void limit_threads(std::size_t /*threads*/) {}

  /// How much work to do between looks at the loss, the clock and signals: a millisecond of a CPU.
  [[nodiscard]] virtual std::size_t multiply_adds_in_a_burst() const { return 20'000'000; }

  /// A step that asks for any other precision gets float32.
  [[nodiscard]] virtual bool multiplies_in(Precision precision) const {
    return precision == Precision::float32;
  }

  /// Filled with zeros.
  [[nodiscard]] virtual Buffer allocate(std::size_t rows, std::size_t columns) = 0;
  virtual void write(const float* host, HostOrder order, Matrix matrix) = 0;
  virtual void read(Matrix matrix, HostOrder order, float* host) = 0;
  /// As `write`, from floats that `fetch` copies out from an offset on. A back end that takes them
  /// in parts spares the host a whole copy.
  using Fetch = std::function<void(std::size_t first, std::span<float> into)>;
  virtual void write_fetched(const Fetch& fetch, HostOrder order, Matrix matrix) {
    std::vector<float> all(matrix.rows * matrix.columns);
    fetch(0, all);
    write(all.data(), order, matrix);
  }

  /// All of its floats, in an order that depends only on the shape, for adding up across ranks. No
  /// operation may use the matrix until `take_back`, which makes the host's changes count.
  [[nodiscard]] virtual std::span<float> lend(Matrix matrix) = 0;
  virtual void take_back() {}

  /// A promise that these rows, which `Gather` will read again and again, stay unchanged for as
  /// long as the result lives.
  [[nodiscard]] virtual std::shared_ptr<const void> make_resident(
      std::span<const std::byte> /*rows*/) {
    return nullptr;
  }

  /// Sets what the following operations take from their step.
  virtual void begin(const Step& step) = 0;
  virtual void run(std::span<const Operation> operations) = 0;
  [[nodiscard]] virtual LossTally take_loss() = 0;
};

[[nodiscard]] std::unique_ptr<Backend> make_backend(const Device& device);

}  // namespace vnet
