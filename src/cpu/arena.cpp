#include "cpu/arena.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/version.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

namespace sunder::cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Guards the pool and the count of its holders. It is held across a fork.
std::mutex mutex;
int holders = 0;
std::atomic<Clock::rep> last_return = 0;

/// Never destroyed, since a holder may be part of a static object.
std::list<tbb::task_arena>& idle() {
  static auto* const all = new std::list<tbb::task_arena>;
  return *all;
}

void before_fork() {
  mutex.lock();
  for (tbb::task_arena& arena : idle()) arena.terminate();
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
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(idle(), threads, &tbb::task_arena::max_concurrency);
  if (found == idle().end()) {
    arena.emplace_front(threads);
  } else {
    arena.splice(arena.begin(), idle(), found);
  }
}

Arena::Loan::~Loan() {
  last_return = Clock::now().time_since_epoch().count();
  const std::scoped_lock lock(mutex);
  idle().splice(idle().begin(), arena);
}

}  // namespace sunder::cpu
