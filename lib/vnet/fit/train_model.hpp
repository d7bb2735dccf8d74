#pragma once

#include <string_view>

#include "vnet/core/notes.hpp"
#include "vnet/engine/compute/device.hpp"
#include "vnet/model/model.hpp"

namespace vnet {

/// Does what `vnet train` does with a config, given as JSON text, but writes no file and applies no
/// gate. Paths in it are relative to the working directory.
[[nodiscard]] Model train_model(std::string_view config, const Device& device = {},
                                Notes::Listener listener = {});

/// The same on columns in memory, which take the place of `data.train`. They get the preprocessing,
/// the recipe and the ensemble that a file of the same values would.
[[nodiscard]] Model train_model(const DataColumns& columns, std::string_view config,
                                const Device& device = {}, Notes::Listener listener = {});

}  // namespace vnet
