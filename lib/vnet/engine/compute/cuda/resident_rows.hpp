#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "vnet/engine/compute/cuda/queue.hpp"

// Copies of data sets in device memory. The members of an ensemble share one.
namespace vnet::cuda {

/// The copy lasts as long as the result, which is null if the rows would crowd the device.
[[nodiscard]] std::shared_ptr<const void> make_resident(std::span<const std::byte> rows,
                                                        Queue& queue);

/// The device's copy of the rows that start at `host`, or null.
[[nodiscard]] std::shared_ptr<const std::byte> find_resident(const void* host);

}  // namespace vnet::cuda
