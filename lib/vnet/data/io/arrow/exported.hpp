#pragma once

#include <memory>

#include "vnet/data/io/arrow/abi.hpp"

namespace vnet {

/// An empty ArrowSchema or ArrowArray for a producer to fill. Its last owner releases it.
template <class Exported>
[[nodiscard]] std::shared_ptr<Exported> make_exported() {
  return {new Exported{}, [](Exported* exported) {
            const std::unique_ptr<Exported> owner(exported);
            if (exported->release != nullptr) exported->release(exported);
          }};
}

}  // namespace vnet
