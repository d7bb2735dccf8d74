#pragma once

// Marks a function that the cuda back end's kernels call too.
#ifdef __CUDACC__
#define VNET_ON_DEVICE __host__ __device__
#else
#define VNET_ON_DEVICE
#endif
