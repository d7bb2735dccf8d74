#pragma once

#include <string>

#include "vnet/use/evaluate/importance.hpp"

namespace vnet {

/// For a model of square images: the pixels' importance as a picture, and its surest mistakes.
[[nodiscard]] std::string image_cards(Runner& runner, const Rows& rows,
                                      const Importances& importances);

}  // namespace vnet
