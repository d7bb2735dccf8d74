#pragma once

#include <xtensor/xarray.hpp>
#include <xtensor/xtensor.hpp>

#include <map>
#include <string>

namespace vnet {

/// A batch of (rows, features).
using Array = xt::xtensor<float, 2>;

/// A parameter of any rank, row-major.
using Tensor = xt::xarray<float>;

/// Tensors by name, as in PyTorch's `state_dict`.
using Tensors = std::map<std::string, Tensor>;

}  // namespace vnet
