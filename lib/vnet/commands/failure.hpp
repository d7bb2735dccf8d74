#pragma once

#include "vnet/core/error.hpp"

namespace vnet::commands {

/// Gives the exception that is being handled as an Error for the user. It throws the exception
/// again if no user can have caused it.
[[nodiscard]] Error current_failure();

}  // namespace vnet::commands
