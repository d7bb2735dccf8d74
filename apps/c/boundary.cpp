#include "boundary.hpp"

#include <fmt/format.h>

#include <array>

#include "vnet/commands/failure.hpp"

namespace vnet::c {
namespace {

// The texts have a fixed size, so that running out of memory can be reported too.
struct LastFailure {
  using Text = std::array<char, 8192>;

  Text message{}, hint{};
};

LastFailure& last_failure() {
  thread_local LastFailure failure;
  return failure;
}

void store(std::string_view text, LastFailure::Text& into) {
  into[text.copy(into.data(), into.size() - 1)] = '\0';
}

}  // namespace

vnet_status fail(vnet_status status, std::string_view message, std::string_view hint) noexcept {
  store(message, last_failure().message);
  store(hint, last_failure().hint);
  return status;
}

vnet_status fail_with_exception() noexcept {
  constexpr const char* report_it = "this is a fault of vnet; please report it";
  try {
    const Error error = commands::current_failure();
    return fail(static_cast<vnet_status>(error.failure()), error.what(), error.hint());
  } catch (const Cancelled&) {
    return fail(VNET_CANCELLED, "the command was cancelled", "return 0 from the callback to go on");
  } catch (const std::bad_alloc& error) {
    return fail(VNET_NO_RESOURCES, error.what(), "free some memory");
  } catch (const std::exception& error) {
    return fail(VNET_BUG, error.what(), report_it);
  } catch (...) {
    return fail(VNET_BUG, "an exception of an unknown type was thrown", report_it);
  }
}

Error null_argument(const char* name) {
  return {Failure::usage, fmt::format("the argument {} is NULL", name),
          "pass a valid pointer, and check the status of the call that should have made it"};
}

Path path_from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

}  // namespace vnet::c

const char* vnet_version() { return VNET_VERSION; }

const char* vnet_error_message() { return vnet::c::last_failure().message.data(); }

const char* vnet_error_hint() { return vnet::c::last_failure().hint.data(); }
