/// Cuts the tree of fronts into tasks, and places what fronts hand to their parents.
#pragma once

#include <span>
#include <vector>

#include "symbolic/front_tree.hpp"

namespace sunder::cpu {

/// Fronts that one thread takes in postorder: some whole sibling subtrees, or one front above them.
struct Task {
  Index first_front = 0;
  Index last_front = 0;  ///< One past the end.
  Index parent = none;
  Index children = 0;
  Index first_child = none;
  Index next_sibling = none;
};

struct Schedule {
  /// In postorder.
  std::vector<Task> tasks;
  /// The tasks without children, those with the most work between them and their root first.
  std::vector<Index> leaves;
  Index first_root = none;
  /// The estimated time of a factorization, in floating-point operations.
  double work = 0;
};

/// Less work than this, about a third of a millisecond, does not pay for waking a thread.
inline constexpr double least_parallel_work = 1e7;

/// One task if there is one thread, or less than `least_parallel_work`.
Schedule make_schedule(const FrontTree& tree, int threads);

struct Placement {
  std::vector<Offset> start;
  Offset total = 0;
};

/// Places a block of `sizes[f]` elements for each front, alive from the start of the front to the
/// end of its parent. No two live blocks overlap, in any order in which the tasks may run.
///
/// Fronts at even and at odd depths use two stacks, so a front's block takes the room of its
/// grandchildren and nothing is ever moved. Siblings in different tasks get separate room.
Placement place_blocks(const FrontTree& tree, const Schedule& schedule,
                       std::span<const Offset> sizes);

}  // namespace sunder::cpu
