/// The graphs that nested dissection works on, and their separators. Neither owns its arrays.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "order/scratch.hpp"
#include "sparse/parallel.hpp"

namespace sunder::dissection {

/// A piece of the matrix's graph, or a coarse image of one. There may be gaps between its lists of
/// neighbours, so that several threads can write them in one pass.
struct Part {
  Index size = 0;
  Offset arcs = 0;
  Index total_weight = 0;
  const Offset* start = nullptr;
  const Index* degree = nullptr;
  const Index* weight = nullptr;
  const Index* adjacent = nullptr;
  /// Beside `adjacent`, the edges that each stands for. Null if that is 1 for all.
  const float* strength = nullptr;

  [[nodiscard]] Offset volume() const { return arcs + size; }
  [[nodiscard]] std::span<const Index> neighbours(Index vertex) const {
    return {adjacent + start[vertex], static_cast<std::size_t>(degree[vertex])};
  }
};

/// An enumeration, where a `char` would make the compiler assume that it aliases every array.
enum Side : std::uint8_t { left, right, between };

/// No edge joins the left side to the right.
struct Separator {
  Side* side = nullptr;
  /// The vertices between the sides. It has room for all of the graph's.
  Index* members = nullptr;
  Index count = 0;
  std::array<Index, 3> weight = {};

  Separator() = default;
  Separator(Index vertices, Scratch& scratch)
      : side(scratch.take<Side>(vertices)), members(scratch.take<Index>(vertices)) {}

  [[nodiscard]] std::span<Index> vertices() const { return {members, members + count}; }
};

/// A separator costs at least this if a side is empty, or exceeds the other by half the graph.
inline constexpr double lopsided = 1e12;

/// The weight of a separator, raised as its sides grow unequal. Their difference is set against the
/// whole graph, so that a separator that holds most of it can still shed vertices to either side.
inline double separator_cost(const std::array<Index, 3>& weight) {
  const double whole = weight[left] + weight[right] + weight[between] + 1e-3;
  const double skew = (weight[left] - weight[right]) / whole;
  const bool fair = skew * skew <= 0.25 && weight[left] > 0 && weight[right] > 0;
  return (fair ? weight[between] + 0.25 : lopsided) * (1 + skew * skew);
}

/// An empty separator costs nothing, so its smaller side need only be worth the split.
inline bool is_usable(const Separator& separator) {
  if (separator.count == 0) {
    const auto [smaller, larger] = std::minmax(separator.weight[left], separator.weight[right]);
    return smaller > larger / 50;
  }
  return separator_cost(separator.weight) < lopsided &&
         separator.weight[between] <= separator.weight[left] + separator.weight[right];
}

/// Copies `candidate`, a separator of a graph with so many vertices, over `best` if it costs less.
inline void keep_if_better(const Separator& candidate, Index vertices, Separator& best) {
  if (separator_cost(candidate.weight) >= separator_cost(best.weight)) return;
  std::copy_n(candidate.side, vertices, best.side);
  std::copy_n(candidate.members, candidate.count, best.members);
  best.count = candidate.count;
  best.weight = candidate.weight;
}

/// Scrambles a number. All of dissection's random choices come from it.
inline std::uint32_t scramble(std::uint32_t value) {
  value = (value ^ (value >> 16)) * 0x7feb352dU;
  value = (value ^ (value >> 15)) * 0x846ca68bU;
  return value ^ (value >> 16);
}

/// A range of vertices cut into one slice for each of some threads.
class Slices {
 public:
  Slices(const Part& part, int threads)
      : size_(part.size),
        count_(static_cast<int>(std::clamp<Offset>(part.volume() / task_elements, 1, threads))) {}

  [[nodiscard]] int count() const { return count_; }

  /// Calls `body(slice, begin, end)`.
  template <class Body>
  void for_each(const Body& body) const {
    const auto run = [&](int slice) {
      body(slice, static_cast<Index>(size_ * slice / count_),
           static_cast<Index>(size_ * (slice + 1) / count_));
    };
    if (count_ == 1) {
      run(0);
    } else {
      tbb::parallel_for(0, count_, run);
    }
  }

 private:
  Offset size_;
  int count_;
};

}  // namespace sunder::dissection
