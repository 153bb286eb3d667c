/// Runs a step for every node of a forest, children before parents, and subtrees side by side.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "sparse/parallel.hpp"

namespace sunder {

/// Node i depends on the nodes in [first[i], i), and any two such ranges are nested or apart: a
/// forest in postorder is the example. `step(nodes)` is called with rising nodes, whose steps it
/// takes in turn. All steps together touch about `work` elements.
template <class Step>
void bottom_up(std::span<const Index> first, Offset work, const Step& step) {
  const auto count = static_cast<Offset>(first.size());
  Buffer<Index> waiting(count);
  std::iota(waiting.begin(), waiting.end(), 0);
  const Offset tasks = std::min<Offset>(work / task_elements, Offset{16} * available_threads());
  if (tasks < 2 || available_threads() == 1) {
    step(std::span<const Index>(waiting));
    return;
  }

  // Each round runs what is left of the largest ranges within a limit, which then doubles.
  for (Offset limit = ceil_div(count, tasks); !waiting.empty(); limit *= 2) {
    std::vector<std::span<const Index>> round;
    Buffer<Index> later;
    const Index* const begin = waiting.data();
    for (const Index* end = begin + waiting.size(); end != begin;) {
      const Index last = end[-1];
      const Index* start = end;
      while (start != begin && last - first[start[-1]] < limit) {
        const Index from = first[start[-1]];
        start = std::lower_bound(start - std::min(start - begin, Offset{start[-1]} - from + 1),
                                 start, from);
      }
      if (start == end) {
        later.push_back(*--start);
      } else {
        round.emplace_back(start, end);
      }
      end = start;
    }
    for_each_index(std::ssize(round), work, [&](Offset task) { step(round[task]); });
    std::ranges::reverse(later);
    waiting = std::move(later);
  }
}

/// The first node of each subtree of a forest in postorder.
inline Buffer<Index> subtree_starts(std::span<const Index> parent) {
  Buffer<Index> first(parent.size());
  std::iota(first.begin(), first.end(), 0);
  for (std::size_t node = 0; node < parent.size(); ++node) {
    if (parent[node] != none) first[parent[node]] = std::min(first[parent[node]], first[node]);
  }
  return first;
}

}  // namespace sunder
