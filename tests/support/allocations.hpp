#pragma once

#include <cstddef>

namespace vnet::test {

/// How often `operator new` has run. Always 0 under a sanitizer, which has an allocator of its own.
[[nodiscard]] std::size_t allocations();

}  // namespace vnet::test
