#include "cpu/workspace.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>

namespace sunder::cpu {
namespace {

using Blocks = std::list<Workspace::Block>;

/// Guards the pool and the count of its holders. It is held across a fork.
std::mutex mutex;
int holders = 0;

/// Smallest first. Never destroyed, since a holder may be part of a static object.
Blocks& idle() {
  static auto* const all = new Blocks;
  return *all;
}

/// Under the lock.
Blocks::iterator first_of_at_least(Offset bytes) {
  return std::ranges::find_if(idle(), [&](const auto& block) { return block.bytes >= bytes; });
}

/// The pages stay in place unless the kernel needs them before they are written again.
void offer_to_kernel([[maybe_unused]] const Workspace::Block& block) {
#ifdef MADV_FREE
  advise_on_huge_pages(block.buffer.data(), block.bytes, MADV_FREE);
#endif
}

}  // namespace

Workspaces::Workspaces() {
  idle();  // Now, while a failed allocation can still be reported.
  constexpr auto unlock = [] { mutex.unlock(); };
  [[maybe_unused]] static const int once = pthread_atfork([] { mutex.lock(); }, unlock, unlock);
  const std::scoped_lock lock(mutex);
  ++holders;
}

Workspaces::~Workspaces() {
  const std::scoped_lock lock(mutex);
  if (--holders == 0) idle().clear();
}

/// If no block is large enough, all are freed: the pool never has more than was in use at once.
Workspace::Workspace(Offset bytes) {
  if (bytes < Workspaces::least_kept_bytes) {
    small_.emplace(bytes);
    return;
  }
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = first_of_at_least(bytes); found != idle().end()) {
      large_.splice(large_.begin(), idle(), found);
      return;
    }
    idle().clear();
  }
  large_.push_back({bytes, Buffer<std::byte>(bytes)});
}

Workspace::~Workspace() {
  if (small_) return;
  const Block& own = large_.front();
  offer_to_kernel(own);
  const std::scoped_lock lock(mutex);
  Offset kept = own.bytes;
  for (const Block& block : idle()) kept += block.bytes;
  if (holders > 0 && kept <= Workspaces::most_kept_bytes) {
    idle().splice(first_of_at_least(own.bytes), large_);
  }
}

}  // namespace sunder::cpu
