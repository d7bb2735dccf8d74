#pragma once

#include <pybind11/pybind11.h>

#include "vnet/core/columns.hpp"

namespace vnet::python {

/// Each is a name, a form and values, as _columns.py makes them. The result shares their memory,
/// so the list must outlive it.
[[nodiscard]] DataColumns columns_from(const pybind11::list& given);

}  // namespace vnet::python
