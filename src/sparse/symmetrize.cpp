#include "sparse/symmetrize.hpp"

#include <algorithm>
#include <atomic>

#include "sparse/parallel.hpp"

namespace sunder {
namespace {

/// The indices of a line that are read, on each side of the diagonal.
struct Sides {
  std::span<const Index> before;
  std::span<const Index> after;
};

Sides sides_of(const SortedPattern& pattern, Triangle triangle, Index i) {
  const std::span<const Index> line = pattern.line(i);
  const std::size_t below = count_below(line.data(), line.size(), i);
  const bool diagonal = below < line.size() && line[below] == i;
  const Sides sides = {line.first(below), line.subspan(diagonal ? below + 1 : below)};
  if (triangle == Triangle::full) return sides;
  if ((triangle == Triangle::lower) == pattern.lines_are_rows) return {sides.before, {}};
  return {{}, sides.after};
}

/// True if each entry on one side has its mirror, and the other side has no more entries.
bool is_symmetric(const SortedPattern& pattern) {
  std::atomic<bool> mirrored = true;
  std::atomic<Offset> excess = 0;
  for_pieces(pattern.size(), pattern.entries(), [&](Index begin, Index end) {
    EntryFinder finder(pattern);
    Offset difference = 0;
    for (Index i = begin; i < end && mirrored; ++i) {
      const Sides sides = sides_of(pattern, Triangle::full, i);
      difference += std::ssize(sides.after) - std::ssize(sides.before);
      for (const Index other : sides.before) {
        if (finder.find(other, i) == none) mirrored = false;
      }
    }
    excess += difference;
  });
  return mirrored && excess == 0;
}

/// The arcs from each line to the indices that are read in it.
Graph arcs_of(const SortedPattern& pattern, Triangle triangle) {
  const Offset work = pattern.entries() + pattern.size();
  Graph arcs;
  arcs.start = list_starts(pattern.size(), work, [&](Index i) {
    const Sides sides = sides_of(pattern, triangle, i);
    return std::ssize(sides.before) + std::ssize(sides.after);
  });
  arcs.adjacent.resize(arcs.arcs());
  for_each_index(pattern.size(), work, [&](Index i) {
    const Sides sides = sides_of(pattern, triangle, i);
    Index* middle = std::ranges::copy(sides.before, arcs.adjacent.data() + arcs.start[i]).out;
    std::ranges::copy(sides.after, middle);
  });
  return arcs;
}

Graph reversed(const Graph& arcs) {
  const auto by_head = [&](Offset tail, const auto& emit) {
    for (const Index head : arcs.neighbours(static_cast<Index>(tail))) {
      emit(head, static_cast<Index>(tail));
    }
  };
  Graph back;
  back.start = sort_into_buckets(arcs.size(), arcs.size(), arcs.arcs(), by_head, back.adjacent);
  return back;
}

Offset shared_count(std::span<const Index> one, std::span<const Index> other) {
  Offset shared = 0;
  for (std::size_t i = 0, j = 0; i < one.size() && j < other.size();) {
    const Index left = one[i];
    const Index right = other[j];
    shared += static_cast<Offset>(left == right);
    i += static_cast<std::size_t>(left <= right);
    j += static_cast<std::size_t>(right <= left);
  }
  return shared;
}

Graph united(const Graph& one, const Graph& other) {
  Graph both;
  both.start = list_starts(one.size(), 2 * one.volume(), [&](Index i) {
    return Offset{one.degree(i)} + other.degree(i) -
           shared_count(one.neighbours(i), other.neighbours(i));
  });
  both.adjacent.resize(both.arcs());
  for_each_index(one.size(), 2 * one.volume(), [&](Index i) {
    std::ranges::set_union(one.neighbours(i), other.neighbours(i),
                           both.adjacent.data() + both.start[i]);
  });
  return both;
}

}  // namespace

Graph symmetrized(const SortedPattern& pattern, Triangle triangle) {
  Graph arcs = arcs_of(pattern, triangle);
  if (triangle == Triangle::full && is_symmetric(pattern)) return arcs;
  return united(arcs, reversed(arcs));
}

}  // namespace sunder
