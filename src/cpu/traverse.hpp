/// Visits every front once, children before parents or parents before children.
#pragma once

#include <tbb/task_group.h>

#include <atomic>
#include <span>

#include "cpu/schedule.hpp"
#include "cpu/workers.hpp"

namespace sunder::cpu {

/// Threads draw leaf tasks, and whoever finishes a task's last child goes on to that task, so none
/// ever waits. `arrivals` has a counter for each task; it is used only if `parallel`.
template <class Visit>
void visit_upward(const Schedule& schedule, bool parallel, std::span<std::atomic<Index>> arrivals,
                  const Visit& visit) {
  if (!parallel) {
    for (Index f = 0; f < schedule.tasks.back().last_front; ++f) visit(f);
    return;
  }
  for (std::atomic<Index>& count : arrivals) count.store(0, std::memory_order_relaxed);
  std::atomic<std::size_t> ticket = 0;
  for_each_and_help(std::ssize(schedule.leaves), [&](Offset /*index*/) {
    const Task* task = &schedule.tasks[schedule.leaves[ticket++]];
    while (true) {
      for (Index f = task->first_front; f < task->last_front; ++f) visit(f);
      const Index parent = task->parent;
      if (parent == none || ++arrivals[parent] < schedule.tasks[parent].children) return;
      task = &schedule.tasks[parent];
    }
  });
}

template <class Visit>
void visit_downward(const Schedule& schedule, bool parallel, const Visit& visit) {
  if (!parallel) {
    for (Index f = schedule.tasks.back().last_front - 1; f >= 0; --f) visit(f);
    return;
  }
  tbb::task_group group;
  // Takes a task and its line of first children, and hands each next sibling to another thread.
  const auto descend = [&](const auto& self, Index first) -> void {
    for (Index t = first; t != none; t = schedule.tasks[t].first_child) {
      const Task& task = schedule.tasks[t];
      if (task.next_sibling != none) group.run([&] { self(self, task.next_sibling); });
      for (Index f = task.last_front - 1; f >= task.first_front; --f) visit(f);
    }
  };
  tbb::this_task_arena::isolate(
      [&] { group.run_and_wait([&] { descend(descend, schedule.first_root); }); });
}

}  // namespace sunder::cpu
