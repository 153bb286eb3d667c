#include "cpu/arena.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/version.h>

#include <mutex>
#include <set>

namespace sunder::cpu {
namespace {

/// Guards the set of arenas and their counts of users. It is held across a fork.
std::mutex mutex;

/// Never destroyed, since an arena may be part of a static object.
std::set<Arena*>& arenas() {
  static auto* const all = new std::set<Arena*>;
  return *all;
}

void after_fork() { mutex.unlock(); }

}  // namespace

Arena::Arena(int threads) : arena_(threads) {
  [[maybe_unused]] static const int once = pthread_atfork(before_fork, after_fork, after_fork);
  const std::scoped_lock lock(mutex);
  arenas().insert(this);
}

Arena::~Arena() {
  const std::scoped_lock lock(mutex);
  arenas().erase(this);
}

Arena::Use::Use(Arena& used) : arena(used) {
  const std::scoped_lock lock(mutex);
  ++arena.users_;
}

Arena::Use::~Use() {
  const std::scoped_lock lock(mutex);
  --arena.users_;
}

void Arena::before_fork() {
  mutex.lock();
  for (Arena* const arena : arenas()) {
    if (arena->users_ == 0) arena->arena_.terminate();
  }
#if TBB_INTERFACE_VERSION >= 12060  // Before oneTBB 2021.6, the child works on one thread.
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
#endif
}

}  // namespace sunder::cpu
