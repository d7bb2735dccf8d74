#include "vnet/core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace vnet {
namespace {

template <class Action>
std::exception_ptr error_of(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

class OrderedRun {
 public:
  explicit OrderedRun(const Pipeline& pipeline) : pipeline_(pipeline) {}

  // Carries one item through all stages. `on_taken` runs once there is known to be one.
  bool step(std::size_t worker, const std::function<void()>& on_taken = {}) {
    std::unique_lock taking(take_mutex_);
    if (ended_) return false;
    bool taken = false;
    std::exception_ptr error = error_of([&] { taken = pipeline_.take(worker); });
    if (!taken) ended_ = true;
    const std::size_t ticket = next_ticket_++;
    if (!taken || !pipeline_.is_awaited || !pipeline_.is_awaited(worker)) taking.unlock();

    if (taken) {
      error = error_of([&] {
        if (on_taken) on_taken();
        pipeline_.work(worker);
      });
    }

    std::unique_lock finishing(finish_mutex_);
    turn_changed_.wait(finishing, [&] { return turn_ == ticket; });
    if (taken && !error && !error_) error = error_of([&] { pipeline_.finish(worker); });
    if (error && !error_) error_ = error;
    if (error_) ended_ = true;
    ++turn_;
    turn_changed_.notify_all();
    return taken;
  }

  void drain(std::size_t worker) {
    while (step(worker)) {
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  const Pipeline& pipeline_;
  std::atomic<bool> ended_ = false;
  std::mutex take_mutex_;
  std::size_t next_ticket_ = 0;
  std::mutex finish_mutex_;
  std::condition_variable turn_changed_;
  std::size_t turn_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_in_order(std::size_t threads, const Pipeline& pipeline) {
  OrderedRun run(pipeline);
  {
    std::vector<std::jthread> helpers;
    run.step(0);
    run.step(0, [&] {
      for (std::size_t worker = 1; worker < threads; ++worker) {
        helpers.emplace_back([&run, worker] { run.drain(worker); });
      }
    });
    run.drain(0);
  }
  run.rethrow();
}

void parallel_for(std::size_t threads, std::size_t count,
                  const std::function<void(std::size_t, std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::mutex error_mutex;
  std::size_t failed_index = count;
  std::exception_ptr first_error;
  const auto drain = [&](std::size_t worker) {
    for (std::size_t index = next++; index < count; index = next++) {
      const std::exception_ptr error = error_of([&] { body(index, worker); });
      if (!error) continue;
      next = count;
      const std::scoped_lock lock(error_mutex);
      if (index < failed_index) {
        failed_index = index;
        first_error = error;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t worker = 1; worker < std::min(threads, count); ++worker) {
      helpers.emplace_back(drain, worker);
    }
    drain(0);
  }
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace vnet
