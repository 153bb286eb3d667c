/// A lasting oneTBB arena that allows a fork.
///
/// A child inherits oneTBB's record of its workers, and any lock that one of them holds, but not
/// the workers. So before a fork the idle arenas close and the workers are joined; both processes
/// start new ones when they need them. oneTBB declines while another thread has an arena.
#pragma once

#include <tbb/task_arena.h>

namespace sunder::cpu {

class Arena {
 public:
  explicit Arena(int threads);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  template <class Work>
  void execute(const Work& work) {
    const Use use(*this);
    arena_.execute(work);
  }

 private:
  struct Use {
    explicit Use(Arena& used);
    ~Use();
    Arena& arena;
  };

  static void before_fork();

  tbb::task_arena arena_;
  int users_ = 0;
};

}  // namespace sunder::cpu
