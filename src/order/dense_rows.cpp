#include "order/dense_rows.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/parallel.hpp"

namespace sunder {

WithoutDenseRows::WithoutDenseRows(const Graph& whole) : whole_(&whole) {
  const Index n = whole.size();
  if (n == 0) return;
  // The second bound keeps the rows of a matrix that is evenly dense, such as a wide band.
  const double limit = std::max(10 * std::sqrt(n), 4 * static_cast<double>(whole.arcs()) / n);
  const auto is_dense = [&](Index vertex) { return whole.degree(vertex) > limit; };
  if (first_where(n, n, is_dense) == n) return;

  for (Index vertex = 0; vertex < n; ++vertex) {
    (is_dense(vertex) ? dense_ : kept_).push_back(vertex);
  }
  std::ranges::stable_sort(dense_, {}, [&](Index vertex) { return whole.degree(vertex); });
  rest_ = induced_subgraph(whole, kept_);
}

Order WithoutDenseRows::completed(Order order) const {
  if (dense_.empty()) return order;
  for (Index& vertex : order) vertex = kept_[vertex];
  order.insert(order.end(), dense_.begin(), dense_.end());
  return order;
}

}  // namespace sunder
