#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <vector>

namespace vnet::python {

/// Runs the vnet command, and returns its exit code. `parquet` is the module _parquet, or None.
[[nodiscard]] int run_command_line(std::vector<std::string> words, const pybind11::object& parquet);

}  // namespace vnet::python
