#pragma once

#include "vnet/engine/compute/backend.hpp"

/// The one function that the cuda module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] vnet::Backend* vnet_make_cuda_backend();
