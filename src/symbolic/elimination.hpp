/// The elimination tree of an ordering, and the column counts of its Cholesky factor.
#pragma once

#include <span>

#include "sparse/graph.hpp"

namespace sunder {

/// Columns are renumbered in postorder, which does not change the entries of L.
struct Elimination {
  /// The vertex of each column.
  Buffer<Index> order;
  /// Each column's parent, or `none`.
  Buffer<Index> parent;
  /// The entries of each column of L, its diagonal included.
  Buffer<Index> counts;
  /// Σc and Σc² over the counts c.
  Offset factor_entries = 0;
  double flops = 0;

  [[nodiscard]] Index size() const { return static_cast<Index>(order.size()); }
};

/// Takes nearly linear time in the size of the graph, whose weights it ignores.
Elimination eliminate(const Graph& graph, std::span<const Index> order);

/// Each node's number in the postorder that takes children as they rise. Parents are above their
/// children.
Buffer<Index> postorder_numbers(std::span<const Index> parent);

}  // namespace sunder
