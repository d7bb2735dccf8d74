#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>

#include "vnet/core/error.hpp"

namespace vnet {

/// What the process's control groups allow, the tightest of each.
struct ContainerLimits {
  std::optional<double> cpus;
  std::optional<double> memory_bytes;
};

/// `membership` is the text of /proc/self/cgroup, and `mount` the folder that its paths are under.
[[nodiscard]] ContainerLimits container_limits(std::string_view membership,
                                               const std::filesystem::path& mount);

/// Empty if it is not set.
[[nodiscard]] std::string_view environment_variable(const char* name);

/// The CPUs that this process may use, by its affinity mask and its container's quota.
[[nodiscard]] std::size_t usable_cpus();

/// The most memory that this process may use: by the machine, its container, `ulimit` and the next.
[[nodiscard]] double memory_limit();
/// For the whole process, before any work starts.
void lower_memory_limit(double bytes);

/// Leaves this process its share of the machine's and the container's memory, and of the
/// container's CPUs.
void share_machine(std::size_t processes);

/// As `require_memory`, for a mapping of which little will be touched.
void require_address_space(double bytes, std::string_view purpose);

/// Each thread that reads a stream holds a block of it, as text, as cells and as inputs.
[[nodiscard]] std::size_t threads_for_streaming(std::size_t threads);

/// Rows that do not fit in memory, which a caller may still be able to keep on disk.
struct TooMuchData : Error {
  explicit TooMuchData(const Error& error) : Error(error) {}
};

/// As `require_memory`, but leaves room for the work on the rows, and throws TooMuchData.
void require_room_for_rows(double bytes, std::string_view source);

/// Refuses to go on if `bytes` more would pass what this process may use. The amount is a double
/// because products of sizes from a file can overflow any integer.
void require_memory(double bytes, std::string_view purpose);

/// Lets the next allocations, of about `bytes` in all, share huge pages. It changes how the whole
/// process allocates, so it is for a program to call, not for the library.
void prepare_heap(std::size_t bytes);

/// Asks for huge pages behind a large new buffer, which saves most of its page faults.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace vnet
