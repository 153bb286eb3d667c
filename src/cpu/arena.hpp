/// oneTBB's arenas, kept between calls in a way that allows a fork.
///
/// Workers are slow to move from one arena to another. So all objects of this class draw on one
/// pool, latest first: the steps of a call find the same arena, and calls that run at the same time
/// have one each. The pool is emptied with the last object.
///
/// A child inherits oneTBB's record of its workers, and any lock that one of them holds, but not
/// the workers. So before a fork the idle arenas close and the workers are joined; both processes
/// start new ones when they need them. oneTBB declines while another thread has an arena.
#pragma once

#include <tbb/task_arena.h>

#include <list>

#include "cpu/pool.hpp"

namespace sunder::cpu {

class Arena {
 public:
  explicit Arena(int threads) : threads_(threads) {}

  template <class Work>
  void execute(const Work& work) const {
    Loan loan(threads_);
    loan.lent.front().arena.execute(work);
  }

  /// Whether an arena was in use so lately that its workers are still looking for tasks.
  static bool is_awake();

  /// An arena gives all its threads the floating-point mode of the first, so it serves no other.
  struct Pooled {
    tbb::task_arena arena;
    unsigned mode;

    static void before_fork(std::list<Pooled>& idle);
  };

 private:
  struct Loan {
    explicit Loan(int threads);
    ~Loan();
    Pool<Pooled>::Items lent;
  };

  Pool<Pooled> pool_;
  int threads_;
};

}  // namespace sunder::cpu
