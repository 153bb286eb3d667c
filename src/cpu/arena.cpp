#include "cpu/arena.hpp"

#include <tbb/global_control.h>
#include <tbb/version.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstring>

namespace sunder::cpu {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::rep> last_return = 0;

/// How this thread rounds, and whether it flushes subnormal numbers to zero.
unsigned floating_point_mode() {
#ifdef __x86_64__
  constexpr unsigned status_flags = 0x3f;
  return __builtin_ia32_stmxcsr() & ~status_flags;
#else
  femode_t mode;
  fegetmode(&mode);
  unsigned bits = 0;
  std::memcpy(&bits, &mode, sizeof bits);
  return bits;
#endif
}

}  // namespace

void Arena::Pooled::before_fork(std::list<Pooled>& idle) {
  for (Pooled& pooled : idle) pooled.arena.terminate();
#if TBB_INTERFACE_VERSION >= 12060  // Before oneTBB 2021.6, the child works on one thread.
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
#endif
}

bool Arena::is_awake() {
  // About as long as oneTBB lets a worker spin and yield.
  constexpr std::chrono::microseconds patience{100};
  return Clock::now().time_since_epoch() < Clock::duration(last_return) + patience;
}

Arena::Loan::Loan(int threads) {
  const unsigned mode = floating_point_mode();
  Pool<Pooled>::with_idle([&](auto& idle) {
    const auto found = std::ranges::find_if(idle, [&](const Pooled& pooled) {
      return pooled.mode == mode && pooled.arena.max_concurrency() == threads;
    });
    if (found != idle.end()) lent.splice(lent.begin(), idle, found);
  });
  if (lent.empty()) lent.push_front({tbb::task_arena(threads), mode});
}

Arena::Loan::~Loan() {
  // One that failed to start would keep its next user waiting for ever.
  if (!lent.front().arena.is_active()) return;
  last_return = Clock::now().time_since_epoch().count();
  Pool<Pooled>::with_idle([&](auto& idle) { idle.splice(idle.begin(), lent); });
}

}  // namespace sunder::cpu
