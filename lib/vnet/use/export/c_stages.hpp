#pragma once

#include <cstddef>
#include <string>

#include "vnet/use/export/c_source.hpp"
#include "vnet/use/export/stages.hpp"

namespace vnet {

/// Defines the stages' data and a function `name(const float *x, float *sum)`, which adds their
/// outputs for `x` to `sum`. Returns how many floats of stack that takes.
std::size_t add_c_function(CSource& source, const std::string& name, const Stages& stages,
                           std::size_t inputs);

/// A statement that applies the activation to the first `count` floats of `buffer`.
[[nodiscard]] std::string c_activation(Activation activation, const std::string& buffer,
                                       std::size_t count);

}  // namespace vnet
