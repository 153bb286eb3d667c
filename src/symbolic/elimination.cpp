#include "symbolic/elimination.hpp"

#include <algorithm>
#include <utility>

#include "sparse/parallel.hpp"
#include "sparse/sort_runs.hpp"
#include "symbolic/bottom_up.hpp"

namespace sunder {
namespace {

/// For each row, the start of the shortest range of rows that ends with it and has no entry to the
/// left of that start.
Buffer<Index> closed_ranges(const Graph& graph, std::span<const Index> order,
                            std::span<const Index> place) {
  Buffer<Index> first(graph.size());
  for_each_index(graph.size(), graph.volume(), [&](Index row) {
    Index lowest = row;
    for (const Index other : graph.neighbours(order[row])) lowest = std::min(lowest, place[other]);
    first[row] = lowest;
  });
  for (Index row = 0; row < graph.size(); ++row) {
    Index start = row;
    while (start > first[row]) start = first[start - 1];
    first[row] = start;
  }
  return first;
}

/// Liu's algorithm, with path compression. A row touches nothing outside its closed range.
Buffer<Index> elimination_tree(const Graph& graph, std::span<const Index> order) {
  const Buffer<Index> place = inverse(order);
  Buffer<Index> parent(graph.size());
  Buffer<Index> ancestor(graph.size());
  const auto link_rows = [&](std::span<const Index> rows) {
    for (const Index row : rows) {
      parent[row] = ancestor[row] = none;
      for (const Index other : graph.neighbours(order[row])) {
        for (Index column = place[other]; column < row;) {
          const Index above = std::exchange(ancestor[column], row);
          if (above == none) parent[column] = row;
          column = above == none ? row : above;
        }
      }
    }
  };
  if (available_threads() == 1) {
    link_rows(natural_order(graph.size()));
  } else {
    bottom_up(closed_ranges(graph, order, place), graph.volume(), link_rows);
  }
  return parent;
}

/// Lowest common ancestors in a forest in postorder, in logarithmic time and without writing: the
/// forest is cut into paths that each follow the largest child.
class Ancestors {
 public:
  Ancestors(std::span<const Index> parent, std::span<const Index> first)
      : parent_(parent), path_top_(parent.size()) {
    for (auto node = static_cast<Index>(parent.size()) - 1; node >= 0; --node) {
      const Index above = parent[node];
      const bool heavy = above != none && node - first[node] + 1 > (above - first[above]) / 2;
      path_top_[node] = heavy ? path_top_[above] : node;
    }
  }

  /// Both nodes are in one tree.
  [[nodiscard]] Index common(Index one, Index other) const {
    while (path_top_[one] != path_top_[other]) {
      Index& lower = path_top_[one] < path_top_[other] ? one : other;
      lower = parent_[path_top_[lower]];
    }
    return std::max(one, other);
  }

 private:
  std::span<const Index> parent_;
  Buffer<Index> path_top_;
};

/// After Gilbert, Ng and Peyton. A row of L is a subtree. With +1 on each of its leaves, and -1
/// where two successive leaves meet and above its root, the sum over a column's descendants is 1 if
/// the row has that column and 0 if not.
Buffer<Index> column_counts(const Graph& graph, std::span<const Index> order,
                            std::span<const Index> parent) {
  const Index n = graph.size();
  const Buffer<Index> place = inverse(order);
  const Buffer<Index> first = subtree_starts(parent);
  const Ancestors ancestors(parent, first);
  Buffer<Index> counts(n, 0);
  bottom_up(first, graph.volume(), [&](std::span<const Index> rows) {
    Buffer<Index> columns;
    Buffer<Index> scratch;
    for (const Index row : rows) {
      columns.resize(std::max<std::size_t>(columns.size(), graph.degree(order[row])));
      std::size_t length = 0;
      for (const Index other : graph.neighbours(order[row])) {
        columns[length] = place[other];
        length += static_cast<std::size_t>(place[other] < row);
      }
      sort_runs({columns.data(), length}, scratch);
      if (length == 0) ++counts[row];
      Index previous = none;
      for (const Index column : std::span(columns.data(), length)) {
        if (first[column] > previous) {
          ++counts[column];
          if (previous != none) --counts[ancestors.common(previous, column)];
        }
        previous = column;
      }
    }
  });
  for (Index column = 0; column < n; ++column) {
    if (parent[column] != none) counts[parent[column]] += counts[column] - 1;
  }
  return counts;
}

}  // namespace

Buffer<Index> postorder_numbers(std::span<const Index> parent) {
  const auto n = static_cast<Index>(parent.size());
  // Holds the size of a node's subtree until it is numbered, then its highest number not given out.
  Buffer<Index> room(n, 1);
  for (Index node = 0; node < n; ++node) {
    if (parent[node] != none) room[parent[node]] += room[node];
  }
  Buffer<Index> number(n);
  Index highest_for_roots = n - 1;
  for (Index node = n - 1; node >= 0; --node) {
    Index& highest = parent[node] == none ? highest_for_roots : room[parent[node]];
    number[node] = highest;
    highest -= room[node];
    room[node] = number[node] - 1;
  }
  return number;
}

Elimination eliminate(const Graph& graph, std::span<const Index> order) {
  const Index n = graph.size();
  const Buffer<Index> parent = elimination_tree(graph, order);
  const Buffer<Index> number = postorder_numbers(parent);
  Elimination elimination;
  elimination.order.resize(n);
  elimination.parent.resize(n);
  for_each_index(n, n, [&](Index k) {
    elimination.order[number[k]] = order[k];
    elimination.parent[number[k]] = parent[k] == none ? none : number[parent[k]];
  });
  elimination.counts = column_counts(graph, elimination.order, elimination.parent);
  for (const Index count : elimination.counts) {
    elimination.factor_entries += count;
    elimination.flops += static_cast<double>(count) * count;
  }
  return elimination;
}

}  // namespace sunder
