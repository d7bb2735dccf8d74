#pragma once

#include <cstddef>
#include <cstdint>

namespace vnet {

enum class BackendKind : std::uint8_t {
  cpu,   ///< vnet's own kernels: the same bytes at any thread count.
  blas,  ///< Plain xtensor on OpenBLAS: the reference.
  cuda,  ///< An NVIDIA GPU.
};

/// Where the arithmetic runs.
struct Device {
  BackendKind backend = BackendKind::cpu;
  std::size_t threads = 0;  ///< 0 for all that this process may use, which is also the most.

  [[nodiscard]] std::size_t usable_threads() const;
  /// Fails now if the GPU would fail later, after the data has been read.
  void check() const;
};

}  // namespace vnet
