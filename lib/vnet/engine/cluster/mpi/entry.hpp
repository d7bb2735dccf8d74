#pragma once

#include "vnet/engine/cluster/ranks.hpp"

/// The one function that the mpi module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] vnet::Ranks* vnet_join_mpi();
