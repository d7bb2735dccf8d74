#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the operating system gives this process. posix.cpp with linux.cpp or macos.cpp implements
// it, or else windows.cpp.
namespace vnet::os {

/// The CPUs that it may run on.
[[nodiscard]] std::size_t cpus();

/// Amounts of memory in bytes. A limit that is not set is infinite.
struct Memory {
  double resident;
  double mapped;
};
[[nodiscard]] Memory memory_limits();
[[nodiscard]] Memory memory_in_use();

/// Has the allocator keep freed blocks of up to this size for its next requests, if it can be told.
void keep_freed_memory(std::size_t bytes);
/// Hands back what the heap has kept, where it would count as memory in use.
void release_freed_memory();
/// For whole huge pages, where the system gives them on request.
void use_huge_pages(void* data, std::size_t bytes);

/// A function of the module with this name, which then stays loaded. Throws std::runtime_error with
/// the system's reason.
[[nodiscard]] void* module_function(const std::string& name, const char* function);

// The rest changes the whole process, so it is for a program to call, not for the library.

/// What `main` was given, in UTF-8.
[[nodiscard]] std::vector<std::string> arguments(std::span<char*> given);

/// Makes a closed pipe and a full quota errors of `write`, leaves the ends of lines as they are
/// written, and has terminals obey escape codes.
void prepare_streams();

/// While they are caught, Ctrl-C, a closed terminal and a request to end are only recorded.
void catch_interrupts(bool catches);
/// The last of those as the number of its POSIX signal, or 0.
[[nodiscard]] int interruption();
/// After Ctrl-C, dies of it where only that stops a shell's loop or script too.
void end_as_interrupted();

}  // namespace vnet::os
