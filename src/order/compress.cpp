#include "order/compress.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "sparse/parallel.hpp"

namespace sunder {
namespace {

/// Merging is skipped unless it removes one vertex in this many.
constexpr Index worthwhile = 10;

/// `low` is below `high`, and they are neighbours of equal degree. Their lists then differ only in
/// naming each other, which shifts the vertices that lie between the two.
bool are_twins(const Graph& graph, Index low, Index high) {
  const std::span<const Index> one = graph.neighbours(low);
  const std::span<const Index> other = graph.neighbours(high);
  const std::size_t first = count_below(other.data(), other.size(), low);
  const std::size_t last = count_below(one.data(), one.size(), high);
  return first <= last && std::ranges::equal(one.first(first), other.first(first)) &&
         std::ranges::equal(one.subspan(first, last - first),
                            other.subspan(first + 1, last - first)) &&
         std::ranges::equal(one.subspan(last + 1), other.subspan(last + 1));
}

/// The first twin of each vertex, or the vertex itself.
Buffer<Index> find_leaders(const Graph& graph) {
  const auto mixed = [](Index vertex) {
    const std::uint32_t product = vertex * 0x9e3779b1U;
    return product ^ (product >> 15);
  };
  Buffer<std::uint32_t> hash(graph.size());
  for_each_index(graph.size(), graph.volume(), [&](Index vertex) {
    std::uint32_t sum = mixed(vertex);
    for (const Index other : graph.neighbours(vertex)) sum += mixed(other);
    hash[vertex] = sum;
  });
  Buffer<Index> leader(graph.size());
  for_each_index(graph.size(), graph.volume(), [&](Index vertex) {
    leader[vertex] = vertex;
    for (const Index other : graph.neighbours(vertex)) {
      if (other > vertex) break;
      if (hash[other] == hash[vertex] && graph.degree(other) == graph.degree(vertex) &&
          are_twins(graph, other, vertex)) {
        leader[vertex] = other;
        break;
      }
    }
  });
  return leader;
}

}  // namespace

Compressed::Compressed(const Graph& whole) : whole_(&whole) {
  const Index n = whole.size();
  const Buffer<Index> leader = find_leaders(whole);
  const Offset followers = sum_over(n, n, [&](Index v) { return leader[v] == v ? 0 : 1; });
  if (followers <= n / worthwhile) return;

  next_.assign(n, none);
  for (Index v = n - 1; v >= 0; --v) {
    if (leader[v] != v) next_[v] = std::exchange(next_[leader[v]], v);
  }
  for (Index v = 0; v < n; ++v) {
    if (leader[v] == v) leaders_.push_back(v);
  }
  merged_ = induced_subgraph(whole, leaders_);
  merged_.weights.assign(leaders_.size(), 0);
  for_each_index(merged_.size(), n, [&](Index group) {
    for (Index v = leaders_[group]; v != none; v = next_[v])
      merged_.weights[group] += whole.weight(v);
  });
}

Order Compressed::expanded(Order order) const {
  if (leaders_.empty()) return order;
  Order all;
  all.reserve(next_.size());
  for (const Index group : order) {
    for (Index v = leaders_[group]; v != none; v = next_[v]) all.push_back(v);
  }
  return all;
}

}  // namespace sunder
