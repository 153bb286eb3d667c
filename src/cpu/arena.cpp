#include "cpu/arena.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/version.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstring>
#include <mutex>

namespace sunder::cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Guards the pool and the count of its holders. It is held across a fork.
std::mutex mutex;
int holders = 0;
std::atomic<Clock::rep> last_return = 0;

/// Never destroyed, since a holder may be part of a static object.
std::list<Arena::Pooled>& idle() {
  static auto* const all = new std::list<Arena::Pooled>;
  return *all;
}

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

void before_fork() {
  mutex.lock();
  for (Arena::Pooled& pooled : idle()) pooled.arena.terminate();
#if TBB_INTERFACE_VERSION >= 12060  // Before oneTBB 2021.6, the child works on one thread.
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
#endif
}

void after_fork() { mutex.unlock(); }

}  // namespace

Arena::Arena(int threads) : threads_(threads) {
  idle();  // Now, while a failed allocation can still be reported.
  [[maybe_unused]] static const int once = pthread_atfork(before_fork, after_fork, after_fork);
  const std::scoped_lock lock(mutex);
  ++holders;
}

Arena::~Arena() {
  const std::scoped_lock lock(mutex);
  if (--holders == 0) idle().clear();
}

bool Arena::is_awake() {
  // About as long as oneTBB lets a worker spin and yield.
  constexpr std::chrono::microseconds patience{100};
  return Clock::now().time_since_epoch() < Clock::duration(last_return) + patience;
}

Arena::Loan::Loan(int threads) {
  const unsigned mode = floating_point_mode();
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find_if(idle(), [&](const Pooled& pooled) {
    return pooled.mode == mode && pooled.arena.max_concurrency() == threads;
  });
  if (found == idle().end()) {
    lent.push_front({tbb::task_arena(threads), mode});
  } else {
    lent.splice(lent.begin(), idle(), found);
  }
}

Arena::Loan::~Loan() {
  // One that failed to start would keep its next user waiting for ever.
  if (!lent.front().arena.is_active()) return;
  last_return = Clock::now().time_since_epoch().count();
  const std::scoped_lock lock(mutex);
  idle().splice(idle().begin(), lent);
}

}  // namespace sunder::cpu
