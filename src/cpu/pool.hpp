/// What calls leave for later ones: one list for the process, emptied with its last holder.
#pragma once

#include <pthread.h>

#include <list>
#include <mutex>

namespace sunder::cpu {

/// Each object holds the pool. If there is an `Item::before_fork`, a fork gives it the list.
template <class Item>
class Pool {
 public:
  /// Latest first. An item is lent as a list of one, which comes back without an allocation.
  using Items = std::list<Item>;

  Pool() {
    idle();  // Now, while a failed allocation can still be reported.
    [[maybe_unused]] static const int once = pthread_atfork(before_fork, after_fork, after_fork);
    const std::scoped_lock lock(mutex_);
    ++holders_;
  }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    const std::scoped_lock lock(mutex_);
    if (--holders_ == 0) idle().clear();
  }

  /// Calls `use(items)` under the lock, unless nothing holds the pool.
  template <class Use>
  static void with_idle(const Use& use) {
    const std::scoped_lock lock(mutex_);
    if (holders_ > 0) use(idle());
  }

 private:
  /// Never destroyed, since a holder may be part of a static object.
  static Items& idle() {
    static auto* const all = new Items;
    return *all;
  }

  static void before_fork() {
    mutex_.lock();
    if constexpr (requires { Item::before_fork(idle()); }) Item::before_fork(idle());
  }
  static void after_fork() { mutex_.unlock(); }

  static inline std::mutex mutex_;
  static inline int holders_ = 0;
};

}  // namespace sunder::cpu
