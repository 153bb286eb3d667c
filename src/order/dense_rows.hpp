/// Rows with so many entries that they belong at the end of any ordering, and would make finding
/// one take quadratic time.
#pragma once

#include <vector>

#include "sparse/graph.hpp"

namespace sunder {

/// A graph split into its dense vertices and the rest. It refers to the whole graph.
class WithoutDenseRows {
 public:
  explicit WithoutDenseRows(const Graph& whole);

  [[nodiscard]] const Graph& graph() const { return dense_.empty() ? *whole_ : rest_; }
  /// From an order of `graph()` to one of the whole graph: the dense rows follow, by rising degree.
  [[nodiscard]] Order completed(Order order) const;

 private:
  const Graph* whole_;
  Graph rest_;
  std::vector<Index> kept_;
  std::vector<Index> dense_;
};

}  // namespace sunder
