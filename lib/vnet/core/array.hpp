#pragma once

#if __has_include(<xtensor/containers/xarray.hpp>)  // from version 0.26 on
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xarray.hpp>
#include <xtensor/xtensor.hpp>
#endif

#include <map>
#include <string>

namespace vnet {

/// A batch of (rows, features).
using Array = xt::xtensor<float, 2>;

/// Images of bytes, as (images, values). They are never widened, except a batch at a time.
using Pixels = xt::xtensor<std::uint8_t, 2>;

/// A parameter of any rank, row-major.
using Tensor = xt::xarray<float>;

/// Tensors by name, as in PyTorch's `state_dict`.
using Tensors = std::map<std::string, Tensor>;

}  // namespace vnet
