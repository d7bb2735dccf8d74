#include "vnet/engine/compute/cpu/pool.hpp"

#include <algorithm>
#include <optional>

#include "vnet/core/stopwatch.hpp"
#include "vnet/engine/compute/cpu/processor.hpp"

namespace vnet::cpu {
namespace {

// Handing out a job and moving its results costs up to this much between cores that share no cache.
constexpr std::size_t cycles_worth_a_thread = 12'000;
// Some microseconds: longer than the gap between two operations of a step.
constexpr int spins_before_yielding = 200;
// Longer than any serial stretch of a step, since waking a thread costs the caller a system call.
constexpr double seconds_before_sleeping = 500e-6;

constexpr std::uint64_t one_task = std::uint64_t{1} << 32;

bool has_tasks(std::uint64_t range) { return range / one_task < range % one_task; }

enum class End : std::uint8_t { front, back };

std::optional<std::size_t> claim(std::atomic<std::uint64_t>& tasks, End end) {
  std::uint64_t range = tasks.load(std::memory_order_relaxed);
  while (has_tasks(range)) {
    if (tasks.compare_exchange_weak(range, end == End::front ? range + one_task : range - 1)) {
      return end == End::front ? range / one_task : range % one_task - 1;
    }
  }
  return std::nullopt;
}

template <class Condition>
bool spin_until(const Condition& met) {
  for (int spin = 0; spin < spins_before_yielding; ++spin) {
    if (met()) return true;
    pause_briefly();
  }
  return false;
}

}  // namespace

Pool::~Pool() {
  closing_ = true;
  ++alarm_;
  alarm_.notify_all();
  helpers_.clear();
}

std::size_t Pool::threads_for(std::size_t cycles) const {
  return std::clamp<std::size_t>(cycles / cycles_worth_a_thread, 1, limit_);
}

void Pool::share(Job job, std::size_t count, std::size_t threads) {
  while (helpers_.size() + 1 < threads) {
    helpers_.emplace_back([this, thread = helpers_.size() + 1] { serve(thread); });
  }
  job_ = job;
  active_threads_.store(threads, std::memory_order_relaxed);
  unfinished_.store(count, std::memory_order_relaxed);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    shares_[thread].range = count * thread / threads * one_task + count * (thread + 1) / threads;
  }
  if (sleepers_ > 0 && sleepers_.exchange(0) > 0) {
    ++alarm_;
    alarm_.notify_all();
  }
  work(0);
  const auto finished = [this] { return unfinished_.load(std::memory_order_acquire) == 0; };
  if (spin_until(finished)) return;
  while (!finished()) std::this_thread::yield();
}

void Pool::work(std::size_t thread) {
  const std::size_t threads = std::max(active_threads_.load(std::memory_order_relaxed), thread + 1);
  std::size_t done = 0;
  for (std::size_t turn = 0; turn < threads; ++turn) {
    // Thieves take from the back, which the owner would have reached last.
    auto& tasks = shares_[(thread + turn) % threads].range;
    while (const auto task = claim(tasks, turn == 0 ? End::front : End::back)) {
      job_.call(job_.task, *task);
      ++done;
    }
  }
  if (done > 0) unfinished_.fetch_sub(done, std::memory_order_release);
}

void Pool::serve(std::size_t thread) {
  const FlushDenormals flush;
  while (!closing_) {
    work(thread);
    await_tasks(thread);
  }
}

void Pool::await_tasks(std::size_t thread) {
  const auto wanted = [&] { return has_tasks(shares_[thread].range) || closing_; };
  if (spin_until(wanted)) return;
  for (const Stopwatch idle; idle.seconds() < seconds_before_sleeping;) {
    if (wanted()) return;
    std::this_thread::yield();
  }
  const std::uint32_t alarm = alarm_;
  ++sleepers_;
  if (!wanted()) alarm_.wait(alarm);
}

}  // namespace vnet::cpu
