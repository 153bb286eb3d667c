#include "cpu/schedule.hpp"

#include <algorithm>

namespace sunder::cpu {
namespace {

/// About thirty microseconds. A sweep of one column spends far less on the same task.
constexpr double least_task_work = 1e6;
constexpr int tasks_per_thread = 8;
constexpr int least_tasks = 32;

/// The arithmetic, then the assembly and a fixed cost, both as the arithmetic that takes as long.
double front_work(const FrontTree& tree, Index front) {
  const double pivots = tree.is_open(front) ? 0 : tree.pivots(front);
  const double border = tree.border_rows(front);
  const double rows = pivots + border;
  return pivots * (pivots * pivots / 3 + rows * border) + 20 * rows * rows + 5000;
}

/// Takes a task's `parent` from a front to a task, and lists each task's children.
void link(Schedule& schedule, std::span<const Index> task_of_front) {
  for (auto t = static_cast<Index>(schedule.tasks.size()) - 1; t >= 0; --t) {
    Task& task = schedule.tasks[t];
    if (task.parent != none) {
      task.parent = task_of_front[task.parent];
      ++schedule.tasks[task.parent].children;
    }
    Index& head =
        task.parent == none ? schedule.first_root : schedule.tasks[task.parent].first_child;
    task.next_sibling = head;
    head = t;
  }
}

/// `path` comes in as the work of each task alone.
void rank_leaves(Schedule& schedule, std::vector<double> path) {
  for (auto t = static_cast<Index>(schedule.tasks.size()) - 1; t >= 0; --t) {
    const Task& task = schedule.tasks[t];
    if (task.parent != none) path[t] += path[task.parent];
    if (task.children == 0) schedule.leaves.push_back(t);
  }
  std::sort(schedule.leaves.begin(), schedule.leaves.end(),
            [&](Index a, Index b) { return std::pair(-path[a], a) < std::pair(-path[b], b); });
}

/// An amount for the stack that holds a front's own block, and one for the other stack.
struct Stacks {
  Offset own = 0;
  Offset other = 0;
};

}  // namespace

Schedule make_schedule(const FrontTree& tree, int threads) {
  Schedule schedule;
  std::vector<double> subtree_work(tree.fronts());
  for (Index f = 0; f < tree.fronts(); ++f) {
    subtree_work[f] += front_work(tree, f);
    (tree.parent[f] == none ? schedule.work : subtree_work[tree.parent[f]]) += subtree_work[f];
  }
  const int tasks = std::max(least_tasks, threads * tasks_per_thread);
  const double limit = threads == 1 || schedule.work < least_parallel_work
                           ? 2 * schedule.work
                           : std::max(least_task_work, schedule.work / tasks);

  std::vector<double> task_work;
  std::vector<Index> task_of_front(tree.fronts(), none);
  Index first = 0;
  for (Index f = 0; f < tree.fronts(); ++f) {
    const Index parent = tree.parent[f];
    const bool above = subtree_work[f] > limit;
    if (!above && parent != none && subtree_work[parent] <= limit) continue;
    const bool joins = !above && first > 0 && schedule.tasks.back().parent == parent &&
                       subtree_work[first - 1] <= limit &&
                       task_work.back() + subtree_work[f] <= limit;
    if (!joins) {
      schedule.tasks.push_back({.first_front = first, .parent = parent});
      task_work.push_back(0);
    }
    task_work.back() += above ? front_work(tree, f) : subtree_work[f];
    task_of_front[f] = static_cast<Index>(schedule.tasks.size()) - 1;
    first = schedule.tasks.back().last_front = f + 1;
  }
  link(schedule, task_of_front);
  rank_leaves(schedule, std::move(task_work));
  return schedule;
}

Placement place_blocks(const FrontTree& tree, const Schedule& schedule,
                       std::span<const Offset> sizes) {
  std::vector<bool> ends_task(tree.fronts());
  for (const Task& task : schedule.tasks) ends_task[task.last_front - 1] = true;

  // What each subtree needs, and where that starts: first among its siblings, then in the arena.
  std::vector<Stacks> needs(tree.fronts());
  std::vector<Stacks> starts(tree.fronts());
  const auto place_siblings = [&](std::span<const Index> siblings) {
    Stacks next;
    Stacks extent;
    for (const Index f : siblings) {
      starts[f] = next;
      extent.own = std::max(extent.own, next.own + needs[f].own);
      extent.other = std::max(extent.other, next.other + needs[f].other);
      next.own += sizes[f];
      if (ends_task[f]) next = extent;
    }
    return extent;
  };
  std::vector<Index> roots;
  for (Index f = 0; f < tree.fronts(); ++f) {
    const Stacks below = place_siblings(tree.children(f));
    needs[f] = {std::max(sizes[f], below.other), below.own};
    if (tree.parent[f] == none) roots.push_back(f);
  }
  const Stacks whole = place_siblings(roots);

  Placement placement{std::vector<Offset>(tree.fronts()), whole.own + whole.other};
  for (Index f = tree.fronts() - 1; f >= 0; --f) {
    const Stacks above = tree.parent[f] == none ? Stacks{whole.own, 0} : starts[tree.parent[f]];
    starts[f].own += above.other;
    starts[f].other += above.own;
    placement.start[f] = starts[f].own;
  }
  return placement;
}

}  // namespace sunder::cpu
