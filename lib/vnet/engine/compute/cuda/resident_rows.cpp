#include "vnet/engine/compute/cuda/resident_rows.hpp"

#include <map>
#include <mutex>

namespace vnet::cuda {
namespace {

// The copy is apart from the promise that the rows stay unchanged, since queued work may hold the
// copy for longer, and other rows may by then have their address.
struct Promise {
  std::shared_ptr<std::byte> copy;
};

struct Register {
  std::mutex mutex;
  std::map<const void*, std::weak_ptr<const Promise>> by_host;
};

Register& residents() {
  static Register all;
  return all;
}

}  // namespace

std::shared_ptr<const void> make_resident(std::span<const std::byte> rows, Queue& queue) {
  const std::scoped_lock lock(residents().mutex);
  std::weak_ptr<const Promise>& known = residents().by_host[rows.data()];
  if (auto promise = known.lock()) return promise;
  // The other half is for scoring, and for members that are yet to be made.
  if (rows.size() > free_device_bytes() / 2) return nullptr;
  const auto promise = std::make_shared<const Promise>(Promise{device_memory(rows.size())});
  queue.copy(rows.data(), promise->copy.get(), rows.size());
  known = promise;
  return promise;
}

std::shared_ptr<const std::byte> find_resident(const void* host) {
  const std::scoped_lock lock(residents().mutex);
  const auto found = residents().by_host.find(host);
  const auto promise = found == residents().by_host.end() ? nullptr : found->second.lock();
  return promise ? promise->copy : nullptr;
}

}  // namespace vnet::cuda
