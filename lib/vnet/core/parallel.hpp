#pragma once

#include <cstddef>
#include <functional>

namespace vnet {

/// Three stages for a stream of items. Each gets the index of the worker that holds the item, so
/// the caller can keep one set of buffers per worker.
struct Pipeline {
  std::function<bool(std::size_t worker)> take;    ///< One at a time; false at the end.
  std::function<void(std::size_t worker)> work;    ///< Side by side.
  std::function<void(std::size_t worker)> finish;  ///< One at a time, in the order taken.
  /// Whether a worker's item must be finished before the next is taken, which may take for ever.
  std::function<bool(std::size_t worker)> is_awaited{};
};

/// Runs the stream. The first item is done alone, so a stream of one starts no thread. Of several
/// errors the earliest item's is thrown, whatever the timing.
void run_in_order(std::size_t threads, const Pipeline& pipeline);

/// Calls `body(index, worker)` for every index below `count`. Of several errors the one at the
/// lowest index is thrown.
void parallel_for(std::size_t threads, std::size_t count,
                  const std::function<void(std::size_t index, std::size_t worker)>& body);

}  // namespace vnet
