#pragma once

#include "vnet/core/files.hpp"
#include "vnet/fit/finish/finish.hpp"

// `train --out-of-fold`.
namespace vnet::commands {

/// Refuses a run that would leave some training rows without an out-of-fold prediction.
void require_all_folds(const Prepared& prepared);

void write_out_of_fold(const Path& file, const Trained& trained);

}  // namespace vnet::commands
