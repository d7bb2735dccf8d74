#include "vnet/engine/compute/backend.hpp"

#include <algorithm>
#include <tuple>

#include "vnet/core/machine.hpp"
#include "vnet/core/module.hpp"
#include "vnet/engine/compute/blas/entry.hpp"
#include "vnet/engine/compute/cpu/cpu_backend.hpp"
#include "vnet/engine/compute/cuda/entry.hpp"

namespace vnet {

std::size_t Device::usable_threads() const {
  if (threads == 1) return 1;
  return threads == 0 ? usable_cpus() : std::min(threads, usable_cpus());
}

void Device::check() const {
  if (backend == BackendKind::cuda) std::ignore = make_backend(*this);
}

std::unique_ptr<Backend> make_backend(const Device& device) {
  switch (device.backend) {
    case BackendKind::cpu:
      if (const auto kernels = cpu::chosen_kernels()) {
        return cpu::make_backend(*kernels, device.usable_threads());
      }
      [[fallthrough]];  // OpenBLAS has kernels for CPUs that vnet has none for
    case BackendKind::blas: {
      // OpenBLAS maps large buffers as it loads, and waits forever if it cannot.
      constexpr double openblas_bytes_per_cpu = 140e6;
      require_address_space(openblas_bytes_per_cpu * static_cast<double>(usable_cpus() + 1),
                            "the blas back end");
      const auto make =
          load_module_function<decltype(vnet_make_blas_backend)>("blas", "vnet_make_blas_backend");
      return std::unique_ptr<Backend>(make(device.usable_threads()));
    }
    case BackendKind::cuda:
      break;
  }
  const auto make =
      load_module_function<decltype(vnet_make_cuda_backend)>("cuda", "vnet_make_cuda_backend");
  return std::unique_ptr<Backend>(make());
}

}  // namespace vnet
