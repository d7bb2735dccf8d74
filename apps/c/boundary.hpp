#pragma once

#include <exception>
#include <span>
#include <string_view>

#include "vnet/core/files.hpp"
#include "vnet/vnet.h"

// What every function of the C interface does with its arguments and its failures.
namespace vnet::c {

/// It is no Error, since a search takes those for the failure of one trial.
struct Cancelled : std::exception {};

/// Keeps the texts for `vnet_error_message` and `vnet_error_hint`, and returns the status.
vnet_status fail(vnet_status status, std::string_view message, std::string_view hint) noexcept;
/// Does the same for the exception that is being handled.
vnet_status fail_with_exception() noexcept;

template <class Work>
vnet_status guarded(const Work& work) noexcept {
  try {
    work();
    return VNET_OK;
  } catch (...) {
    return fail_with_exception();
  }
}

[[nodiscard]] Error null_argument(const char* name);

template <class Pointer>
[[nodiscard]] Pointer* required(Pointer* argument, const char* name) {
  if (argument == nullptr) throw null_argument(name);
  return argument;
}

/// An array without elements may be null.
template <class Element>
[[nodiscard]] std::span<Element> span_of(Element* first, std::size_t count, const char* name) {
  return {count > 0 ? required(first, name) : first, count};
}

/// Gives the caller the handle that `make` returns in a unique_ptr, or null if that fails.
template <class Handle, class Make>
vnet_status create(Handle** handle, const char* name, const Make& make) noexcept {
  return guarded([&] {
    *required(handle, name) = nullptr;
    *handle = make().release();
  });
}

[[nodiscard]] Path path_from_utf8(std::string_view text);

}  // namespace vnet::c
