#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "patterns.hpp"

namespace bench {
namespace {

/// `add_edges(vertex, edges)` is called for each vertex in turn.
template <class AddEdges>
Pattern grown(int n, const AddEdges& add_edges) {
  Edges edges;
  for (int vertex = 1; vertex < n; ++vertex) add_edges(vertex, edges);
  return symmetric_pattern(n, edges);
}

/// The first `dense` rows are full.
Pattern arrow(int n, int half_width, int dense) {
  return grown(n, [=](int vertex, Edges& edges) {
    for (int k = 0; k < std::min(dense, vertex); ++k) edges.emplace_back(vertex, k);
    for (int k = std::max(0, vertex - half_width); k < vertex; ++k) edges.emplace_back(vertex, k);
  });
}

Pattern triangles(int n) {
  return grown(n, [](int vertex, Edges& edges) {
    for (int k = vertex - vertex % 3; k < vertex; ++k) edges.emplace_back(vertex, k);
  });
}

/// Each new vertex links to the ends of `links` earlier edges.
Pattern power_law(int n, int links) {
  std::mt19937_64 random(0);
  return grown(n, [&](int vertex, Edges& edges) {
    const std::size_t earlier = edges.size();
    for (int k = 0; k < links; ++k) {
      const auto [one, other] = earlier == 0 ? std::pair(0, 0) : edges[random() % earlier];
      edges.emplace_back(vertex, random() % 2 == 0 ? one : other);
    }
  });
}

}  // namespace

Pattern symmetric_pattern(int n, const Edges& edges) {
  Edges arcs;
  arcs.reserve(2 * edges.size());
  for (const auto& [one, other] : edges) {
    if (one == other) continue;
    arcs.emplace_back(one, other);
    arcs.emplace_back(other, one);
  }
  std::sort(arcs.begin(), arcs.end());
  arcs.erase(std::unique(arcs.begin(), arcs.end()), arcs.end());
  Pattern pattern = {std::vector<std::int32_t>(n + 1, 0), {}};
  for (const auto& [row, column] : arcs) {
    ++pattern.starts[row + 1];
    pattern.indices.push_back(column);
  }
  std::partial_sum(pattern.starts.begin(), pattern.starts.end(), pattern.starts.begin());
  return pattern;
}

std::vector<Shape> hard_shapes() {
  const auto dense_block = [](int size) {
    const int n = 1 + static_cast<int>(std::sqrt(10.0 * size));
    return arrow(n, n, 0);
  };
  return {{"path", [](int n) { return arrow(n, 1, 0); }},
          {"star", [](int n) { return arrow(n, 0, 1); }},
          {"arrow", [](int n) { return arrow(n, 2, 5); }},
          {"diagonal", [](int n) { return arrow(n, 0, 0); }},
          {"triangles", triangles},
          {"dense block", dense_block},
          {"power-law tree", [](int n) { return power_law(n, 1); }},
          {"power law", [](int n) { return power_law(n, 2); }}};
}

}  // namespace bench
