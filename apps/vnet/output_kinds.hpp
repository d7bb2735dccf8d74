#pragma once

#include <string>

#include "vnet/model/file/file_kind.hpp"

namespace vnet::app {

/// Refuses an output whose name promises another format, or that would replace a file of another
/// kind. `what` names the output.
void check_output_kind(const Path& file, FileKind kind, const char* what);

}  // namespace vnet::app
