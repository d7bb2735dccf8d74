#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>

namespace {
std::atomic<std::size_t> allocation_count = 0;  // NOLINT(*-avoid-non-const-global-variables)
}

std::size_t vnet::test::allocations() { return allocation_count; }

#ifndef VNET_SANITIZED
// NOLINTBEGIN(*-no-malloc, *-owning-memory, *-inconsistent-declaration-parameter-name)
void* operator new(std::size_t size) {
  ++allocation_count;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(*-no-malloc, *-owning-memory, *-inconsistent-declaration-parameter-name)
#endif
