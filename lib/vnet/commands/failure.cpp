#include "vnet/commands/failure.hpp"

#include <filesystem>
#include <new>
#include <system_error>

#include "vnet/core/text.hpp"

namespace vnet::commands {

Error current_failure() {
  constexpr const char* use_less = "use fewer rows, smaller layers or batches, or fewer --threads";
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Failure::resources, "there is not enough memory", use_less};
  } catch (const std::filesystem::filesystem_error& error) {
    // All other calls take an error code, so this one was making a path absolute.
    return {Failure::file,
            "cannot use the working directory: " + ascii_lower(error.code().message()),
            "change to a folder that exists"};
  } catch (const std::system_error& error) {
    return {Failure::resources, std::string("cannot start a thread: ") + error.what(), use_less};
  }
}

}  // namespace vnet::commands
