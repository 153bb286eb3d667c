#include "cpu/workspace.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

namespace sunder::cpu {
namespace {

using Blocks = std::list<Workspace::Block>;

/// Guards the pool and the count of its holders. It is held across a fork.
std::mutex mutex;
int holders = 0;

/// Latest first. Never destroyed, since a holder may be part of a static object.
Blocks& idle() {
  static auto* const all = new Blocks;
  return *all;
}

/// Then a kept block counts against the process, even if the kernel has taken its pages.
bool address_space_is_limited() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  });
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

/// Takes the closest block of up to twice the size. A new one displaces as much of the oldest.
Workspace::Workspace(Offset bytes) {
  if (bytes < Workspaces::least_kept_bytes) {
    small_.emplace(bytes);
    return;
  }
  {
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::min_element(idle(), {}, [&](const Block& block) {
      return std::pair(block.bytes < bytes, block.bytes);
    });
    if (found != idle().end() && found->bytes >= bytes && found->bytes / 2 <= bytes) {
      large_.splice(large_.begin(), idle(), found);
      return;
    }
    for (Offset freed = 0; freed < bytes && !idle().empty(); idle().pop_back()) {
      freed += idle().back().bytes;
    }
  }
  large_.push_back({bytes, Buffer<std::byte>(bytes)});
}

Workspace::~Workspace() {
  if (small_ || address_space_is_limited()) return;
  const Block& own = large_.front();
  offer_to_kernel(own);
  const std::scoped_lock lock(mutex);
  Offset kept = own.bytes;
  for (const Block& block : idle()) kept += block.bytes;
  if (holders > 0 && kept <= Workspaces::most_kept_bytes) idle().splice(idle().begin(), large_);
}

}  // namespace sunder::cpu
