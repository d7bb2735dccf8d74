#include "vnet/core/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "vnet/core/system/process.hpp"

namespace vnet {
namespace {

namespace fs = std::filesystem;

// The numbers that a file starts with: none if it is absent or says "max".
std::vector<double> numbers_in(const fs::path& path) {
  std::ifstream file(path);
  return {std::istream_iterator<double>(file), {}};
}

void tighten(std::optional<double>& limit, double value) {
  if (value > 0) limit = std::min(limit.value_or(value), value);
}

// Reads the files of both cgroup versions; only one set exists.
void apply_group(const fs::path& group, ContainerLimits& limits) {
  std::vector<double> quota = numbers_in(group / "cpu.max");
  for (const char* name : {"cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    for (const double value : numbers_in(group / name)) quota.push_back(value);
  }
  if (quota.size() == 2) tighten(limits.cpus, quota[0] / quota[1]);
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    for (const double bytes : numbers_in(group / name)) tighten(limits.memory_bytes, bytes);
  }
}

// Systems other than Linux have no such files, and so no such limits.
const ContainerLimits& own_limits() {
  static const ContainerLimits limits = [] {
    std::ostringstream membership;
    membership << std::ifstream("/proc/self/cgroup").rdbuf();
    return container_limits(membership.str(), "/sys/fs/cgroup");
  }();
  return limits;
}

std::atomic<double> chosen_limit = HUGE_VAL;  // NOLINT(*-avoid-non-const-global-variables)

std::atomic<double> sharers = 1;  // NOLINT(*-avoid-non-const-global-variables)

double resident_limit() {
  const double installed = os::memory_limits().resident;
  return std::min(std::min(installed, own_limits().memory_bytes.value_or(installed)) / sharers,
                  chosen_limit.load());
}

double free_memory(double resident) {
  const os::Memory used = os::memory_in_use();
  return std::max(std::min(os::memory_limits().mapped - used.mapped, resident - used.resident),
                  0.0);
}

std::string in_units(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

void require_free(double bytes, double resident, std::string_view purpose) {
  if (bytes <= free_memory(resident)) return;
  os::release_freed_memory();
  const double free = free_memory(resident);
  if (bytes <= free) return;
  throw Error(
      Failure::resources,
      fmt::format("{} needs {} of memory, but this process may use only {} more", purpose,
                  in_units(bytes), in_units(free)),
      "use fewer rows or columns, smaller layers or batches, or a machine with more memory");
}

}  // namespace

ContainerLimits container_limits(std::string_view membership, const fs::path& mount) {
  ContainerLimits limits;
  std::istringstream lines{std::string(membership)};
  std::string id;
  std::string controllers;
  std::string path;
  while (getline(lines, id, ':') && getline(lines, controllers, ':') && getline(lines, path)) {
    if (!controllers.empty() && controllers != "memory" && !controllers.starts_with("cpu"))
      continue;
    fs::path group = mount / controllers;
    apply_group(group, limits);
    for (const fs::path& part : fs::path(path).relative_path()) apply_group(group /= part, limits);
  }
  return limits;
}

std::string_view environment_variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return value != nullptr ? value : "";
}

std::size_t usable_cpus() {
  // Rounded down: a thread that is throttled in mid-step stalls all the others.
  const double cpus =
      std::min(static_cast<double>(os::cpus()), own_limits().cpus.value_or(HUGE_VAL) / sharers);
  return std::max<std::size_t>(static_cast<std::size_t>(cpus), 1);
}

void require_memory(double bytes, std::string_view purpose) {
  constexpr double too_small_to_ask = 8e6;
  if (bytes >= too_small_to_ask) require_free(bytes, resident_limit(), purpose);
}

void require_address_space(double bytes, std::string_view purpose) {
  require_free(bytes, HUGE_VAL, purpose);
}

void share_machine(std::size_t processes) { sharers = static_cast<double>(processes); }

void require_room_for_rows(double bytes, std::string_view source) {
  constexpr double with_room_to_work = 1.25;
  try {
    require_memory(with_room_to_work * bytes, source);
  } catch (const Error& error) {
    throw TooMuchData(error);
  }
}

double memory_limit() { return std::min(resident_limit(), os::memory_limits().mapped); }

void lower_memory_limit(double bytes) { chosen_limit = bytes; }

std::size_t threads_for_streaming(std::size_t threads) {
  constexpr double bytes_for_each = 32e6;
  return static_cast<std::size_t>(
      std::clamp(memory_limit() / bytes_for_each, 1.0, static_cast<double>(threads)));
}

void prepare_heap(std::size_t bytes) {
  // The most that glibc's thresholds would rise to by themselves.
  constexpr std::size_t most = std::size_t{32} << 20;
  os::keep_freed_memory(most);
  bytes = std::min(bytes, most / 2);
  const auto untouched = std::make_unique_for_overwrite<std::byte[]>(bytes);  // NOLINT(*-c-arrays)
  prefer_huge_pages(untouched.get(), bytes);
}

void prefer_huge_pages(void* data, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
    os::use_huge_pages(data, bytes / huge_page * huge_page);
  }
}

}  // namespace vnet
