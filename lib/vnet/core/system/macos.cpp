#include <fcntl.h>
#include <mach/mach.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "vnet/core/system/file.hpp"
#include "vnet/core/system/posix.hpp"
#include "vnet/core/system/process.hpp"

namespace vnet::os {

std::size_t cpus() { return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L); }

// Every process maps hundreds of gigabytes that it never uses, so those are not counted.
Memory memory_in_use() {
  mach_task_basic_info_data_t task{};
  mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
  task_info(mach_task_self(), MACH_TASK_BASIC_INFO, reinterpret_cast<task_info_t>(&task), &count);
  const auto resident = static_cast<double>(task.resident_size);
  return {.resident = resident, .mapped = resident};
}

void keep_freed_memory(std::size_t /*bytes*/) {}
void release_freed_memory() {}

void use_huge_pages(void* /*data*/, std::size_t /*bytes*/) {}

std::string on_run_path(const std::string& file) { return "@rpath/" + file; }

// fsync leaves the bytes in the drive's cache, but it is all that some network file systems have.
bool flush_to_disk(int descriptor) {
  return fcntl(descriptor, F_FULLFSYNC) == 0 || fsync(descriptor) == 0;
}

void File::prefetch(std::size_t offset, std::size_t bytes) const {
  radvisory advice{.ra_offset = static_cast<off_t>(offset),
                   .ra_count = static_cast<int>(std::min<std::size_t>(bytes, INT_MAX))};
  fcntl(static_cast<int>(handle_), F_RDADVISE, &advice);
}

}  // namespace vnet::os
