/// Merges vertices that are neighbours and have the same other neighbours, as the unknowns of one
/// node of a mesh do. They can be eliminated together at no cost.
#pragma once

#include "sparse/graph.hpp"

namespace sunder {

/// It refers to the whole graph, in which neighbours must rise.
class Compressed {
 public:
  explicit Compressed(const Graph& whole);

  /// The whole graph itself, if merging would save little.
  [[nodiscard]] const Graph& graph() const { return leaders_.empty() ? *whole_ : merged_; }
  /// From an order of `graph()` to one of the whole graph.
  [[nodiscard]] Order expanded(Order order) const;

 private:
  const Graph* whole_;
  Graph merged_;
  /// The first vertex of each group, and for each vertex the next of its group, or `none`.
  Buffer<Index> leaders_;
  Buffer<Index> next_;
};

}  // namespace sunder
