/// Candidates for 2×2 pivots from the matching of a symmetric matrix, after Duff and Pralet, and
/// the graph in which each pair is one vertex.
#pragma once

#include <span>
#include <vector>

#include "scale/matching.hpp"
#include "sparse/graph.hpp"

namespace sunder {

/// Each row's mate, or `none`. Mates are neighbours in a cycle of the matching, and at least one of
/// them has a weak diagonal once scaled. Each cycle is cut so as to pair the most weak rows, and
/// then so that mates share the most columns.
std::vector<Index> find_pairs(const LevelMatrix& matrix, const RowMatching& matching);

class PairedGraph {
 public:
  /// It refers to `mates`.
  PairedGraph(const Graph& whole, std::span<const Index> mates);

  /// Neighbours rise, and a pair has weight 2.
  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// From an order of `graph()` to one of the whole graph, in which mates are adjacent.
  [[nodiscard]] Order expanded(std::span<const Index> order) const;

 private:
  std::span<const Index> mates_;
  /// The first row of each vertex.
  std::vector<Index> leaders_;
  Graph graph_;
};

}  // namespace sunder
