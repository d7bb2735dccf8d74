#pragma once

#include <cstddef>

#include "vnet/engine/compute/backend.hpp"

/// The one function that the blas module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] vnet::Backend* vnet_make_blas_backend(
    std::size_t threads);
