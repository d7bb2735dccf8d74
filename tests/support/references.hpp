#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vnet/core/files.hpp"
#include "vnet/engine/compute/backend.hpp"

// What every back end must agree with.
namespace vnet::test {

/// Trains networks of random shapes, with every layer, loss and optimizer.
void check_against_blas(std::span<const std::unique_ptr<Backend>> backends);

/// The folders of runs with results in double precision from VanillaNets and PyTorch.
[[nodiscard]] std::vector<Path> reference_cases();
/// Trains one with the program, which `launcher` stands before.
void check_reference_case(const Path& folder, const std::string& backend,
                          const std::string& launcher = "");

}  // namespace vnet::test
