#include "cpu/workspace.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sunder::cpu {
namespace {

/// Then a kept block counts against the process, even if the kernel has taken its pages.
bool address_space_is_limited() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
  });
}

/// The pages stay in place unless the kernel needs them before they are written again. The advice
/// interrupts every thread, which a short solve would notice.
void offer_to_kernel([[maybe_unused]] const Workspace::Block& block) {
#ifdef MADV_FREE
  constexpr Offset least_bytes = 64 << 20;
  if (block.bytes < least_bytes) return;
  advise_on_huge_pages(block.buffer.data(), block.bytes, MADV_FREE);
#endif
}

}  // namespace

/// Takes the closest block of up to twice the size. A new one displaces as much of the oldest.
Workspace::Workspace(Offset bytes) {
  if (bytes < least_kept_bytes) {
    small_.emplace(bytes);
    return;
  }
  Workspaces::with_idle([&](auto& idle) {
    const auto found = std::ranges::min_element(
        idle, {}, [&](const Block& block) { return std::pair(block.bytes < bytes, block.bytes); });
    if (found != idle.end() && found->bytes >= bytes && found->bytes / 2 <= bytes) {
      large_.splice(large_.begin(), idle, found);
      return;
    }
    for (Offset freed = 0; freed < bytes && !idle.empty(); idle.pop_back()) {
      freed += idle.back().bytes;
    }
  });
  if (large_.empty()) large_.push_back({bytes, Buffer<std::byte>(bytes)});
}

Workspace::~Workspace() {
  if (small_ || address_space_is_limited()) return;
  const Block& own = large_.front();
  offer_to_kernel(own);
  Workspaces::with_idle([&](auto& idle) {
    Offset kept = own.bytes;
    for (const Block& block : idle) kept += block.bytes;
    if (kept <= most_kept_bytes) idle.splice(idle.begin(), large_);
  });
}

}  // namespace sunder::cpu
