/// Candidates for 2×2 pivots from the matching of a symmetric matrix, after Duff and Pralet, and
/// the graph in which mates are one vertex.
#pragma once

#include <span>
#include <vector>

#include "scale/matching.hpp"
#include "sparse/graph.hpp"

namespace sunder {

/// Each array has an element for every row, which may be `none`. A row is in one pair at most.
struct Pairs {
  /// Rows to be eliminated together.
  std::vector<Index> mates;
  /// For a weak row, a strong and much shorter one whose elimination will fill its diagonal. The
  /// weak row only has to come later: joining the two would drag the short one into separators.
  std::vector<Index> follows;

  [[nodiscard]] bool empty() const;
};

/// The rows of a pair are neighbours in a cycle of the matching, and at least one of them has a
/// weak diagonal once scaled. Each cycle is cut so as to pair the most weak rows, and then so that
/// pairs share the most columns.
Pairs find_pairs(const LevelMatrix& matrix, const RowMatching& matching);

class PairedGraph {
 public:
  /// It refers to `pairs`.
  PairedGraph(const Graph& whole, const Pairs& pairs);

  /// Neighbours rise, and two mates are a vertex of weight 2.
  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// From an order of `graph()` to one of the whole graph, in which mates are adjacent. A row that
  /// would come before the one that it follows moves to just after it.
  [[nodiscard]] Order expanded(std::span<const Index> order) const;

 private:
  const Pairs& pairs_;
  /// The first row of each vertex.
  std::vector<Index> leaders_;
  Graph graph_;
};

}  // namespace sunder
