#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "vnet/core/system/file.hpp"
#include "vnet/core/system/posix.hpp"
#include "vnet/core/system/process.hpp"

namespace vnet::os {

std::size_t cpus() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
}

Memory memory_in_use() {
  Memory pages{};
  std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  return {.resident = pages.resident * page, .mapped = pages.mapped * page};
}

void release_freed_memory() { malloc_trim(0); }

void keep_freed_memory(std::size_t bytes) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(bytes));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(2 * bytes));
  // NOLINTEND(concurrency-mt-unsafe)
}

void use_huge_pages(void* data, std::size_t bytes) { madvise(data, bytes, MADV_HUGEPAGE); }

std::string on_run_path(const std::string& file) { return file; }

bool flush_to_disk(int descriptor) { return fsync(descriptor) == 0; }

void File::prefetch(std::size_t offset, std::size_t bytes) const {
  posix_fadvise(static_cast<int>(handle_), static_cast<off_t>(offset), static_cast<off_t>(bytes),
                POSIX_FADV_WILLNEED);
}

}  // namespace vnet::os
