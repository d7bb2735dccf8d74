#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

namespace vnet::cpu {

/// Threads for jobs of a few microseconds.
///
/// A job's tasks are assigned in equal runs, so that a thread meets the same rows at every step
/// and finds them in its cache. A thread that runs out takes tasks from the others. The caller thus
/// never waits for a thread that the system has not scheduled, only for tasks already begun.
class Pool {
 public:
  /// `threads` counts the caller. The others start with the first shared job.
  explicit Pool(std::size_t threads) : shares_(threads), limit_(threads) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] std::size_t threads() const { return shares_.size(); }

  /// Shares later jobs among at most so many.
  void limit(std::size_t threads) { limit_ = std::min(threads, shares_.size()); }

  /// How many threads a job is worth, given a rough count of its cycles on one core.
  [[nodiscard]] std::size_t threads_for(std::size_t cycles) const;

  /// Calls `task(i)` for every i below `count`, and returns when all have finished.
  template <class Task>
  void for_each(std::size_t count, std::size_t cycles, const Task& task) {
    const std::size_t threads = count > 1 ? threads_for(cycles) : 1;
    if (threads == 1) {
      for (std::size_t i = 0; i < count; ++i) task(i);
      return;
    }
    share(
        {&task, [](const void* erased, std::size_t i) { (*static_cast<const Task*>(erased))(i); }},
        count, threads);
  }

 private:
  static constexpr std::size_t cache_line = 64;

  struct Job {
    const void* task = nullptr;
    void (*call)(const void*, std::size_t) = nullptr;
  };

  /// The tasks not yet begun, as `first << 32 | end`.
  struct alignas(cache_line) Share {
    std::atomic<std::uint64_t> range = 0;
  };

  void share(Job job, std::size_t count, std::size_t threads);
  void work(std::size_t thread);
  void serve(std::size_t thread);
  void await_tasks(std::size_t thread);

  std::vector<Share> shares_;
  std::size_t limit_;
  std::vector<std::jthread> helpers_;
  std::atomic<bool> closing_ = false;
  // Read only after claiming a task, and rewritten only after all tasks have finished.
  alignas(cache_line) Job job_;
  std::atomic<std::size_t> active_threads_ = 0;
  alignas(cache_line) std::atomic<std::size_t> unfinished_ = 0;
  alignas(cache_line) std::atomic<std::uint32_t> sleepers_ = 0;
  std::atomic<std::uint32_t> alarm_ = 0;
};

}  // namespace vnet::cpu
