/// The threads of a plan, and the loop that spreads work over them. Serial work never enters
/// oneTBB, so it starts no thread.
#pragma once

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>

#include "base/index.hpp"
#include "cpu/arena.hpp"
#include "plan/backend.hpp"

namespace sunder::cpu {

class Workers {
 public:
  /// 0 asks for all that the process may use.
  explicit Workers(int threads) : count_(allowed(threads)), arena_(count_) {}

  [[nodiscard]] int count() const { return count_; }

  /// `work` may call `for_each` with `parallel` set only if it is set here.
  template <class Work>
  void run(bool parallel, const Work& work) const {
    if (parallel) {
      arena_.execute(work);
    } else {
      work();
    }
  }

  /// Inside a parallel `run`: below `count`, and held by no other thread.
  static int slot() { return tbb::this_task_arena::current_thread_index(); }

 private:
  /// oneTBB prints a warning if it is asked for more than its limit.
  static int allowed(int threads) {
    using Control = tbb::global_control;
    const std::size_t wanted = threads == 0 ? tbb::this_task_arena::max_concurrency() : threads;
    return static_cast<int>(
        std::min(wanted, Control::active_value(Control::max_allowed_parallelism)));
  }

  int count_;
  Arena arena_;
};

/// Not a template, so that oneTBB's loop is compiled once.
inline void for_each_in_parallel(Offset count, void (*call)(const void*, Offset),
                                 const void* body) {
  tbb::parallel_for(
      Offset{0}, count, [=](Offset index) { call(body, index); }, tbb::simple_partitioner{});
}

/// Calls `body` for each index below `count`. While a thread waits for the loop, it helps with any
/// other, such as those that `body` starts.
template <class Body>
void for_each_and_help(Offset count, const Body& body) {
  const auto call = [](const void* erased, Offset index) {
    (*static_cast<const Body*>(erased))(index);
  };
  for_each_in_parallel(count, call, &body);
}

/// Calls `body` for each index below `count`. While a thread waits for the loop, it helps with this
/// loop alone: a front is never held up behind an unrelated subtree.
template <class Body>
void for_each(bool parallel, Offset count, const Body& body) {
  if (!parallel || count <= 1) {
    for (Offset index = 0; index < count; ++index) body(index);
    return;
  }
  tbb::this_task_arena::isolate([&] { for_each_and_help(count, body); });
}

/// Calls `body(first, last)` on pieces of [`begin`, `end`): `step` long if `parallel`, else on the
/// whole.
template <class Body>
void for_each_piece(bool parallel, Index begin, Index end, Index step, const Body& body) {
  if (!parallel) {
    if (begin < end) body(begin, end);
    return;
  }
  for_each(true, ceil_div(end - begin, step), [&](Offset piece) {
    const auto first = static_cast<Index>(begin + piece * step);
    body(first, first + std::min(step, end - first));
  });
}

/// Keeps the least of the faults that threads report, so that their timing does not matter.
class LeastFault {
 public:
  void report(const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    if (std::pair(fault.type, fault.place) < std::pair(least_.type, least_.place)) least_ = fault;
  }
  /// Once the threads are done.
  [[nodiscard]] const Fault& get() const { return least_; }

 private:
  std::mutex mutex_;
  Fault least_;
};

}  // namespace sunder::cpu
