#include "analysis/reference.hpp"

#include <gtest/gtest.h>

#include <set>
#include <tuple>

namespace sunder::test {
namespace {

bool is_read(Triangle triangle, Index row, Index column) {
  return triangle == Triangle::full ||
         (triangle == Triangle::lower ? row >= column : row <= column);
}

Index row_at(const FrontTree& tree, Index front, Index position) {
  if (position < tree.pivots(front)) return tree.first_pivot[front] + position;
  return tree.border(front)[position - tree.pivots(front)];
}

bool rises_strictly(std::span<const Index> values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

std::vector<Source> terms_of(const EntryMap& map, Source source) {
  if (source == no_source) return {};
  if (source >= 0) return {source};
  return {map.repeat_list.begin() + map.repeat_start[-2 - source],
          map.repeat_list.begin() + map.repeat_start[-1 - source]};
}

}  // namespace

bool is_permutation(const Order& order, Index n) {
  Order sorted = order;
  std::ranges::sort(sorted);
  return sorted == natural_order(n);
}

Index height(const FrontTree& tree) {
  std::vector<Index> depth(tree.fronts());
  Index deepest = 0;
  for (Index front = tree.fronts() - 1; front >= 0; --front) {
    depth[front] = tree.parent[front] == none ? 1 : depth[tree.parent[front]] + 1;
    deepest = std::max(deepest, depth[front]);
  }
  return deepest;
}

std::vector<std::vector<Index>> dense_fill(const Pattern& pattern, Triangle triangle,
                                           const Order& order) {
  const Index n = pattern.n;
  std::vector<Index> place(n);
  for (Index k = 0; k < n; ++k) place[order[k]] = k;
  std::vector<std::vector<char>> filled(n, std::vector<char>(n, 0));
  for (const auto& [row, column] : pattern.entries) {
    if (!is_read(triangle, row, column)) continue;
    filled[place[row]][place[column]] = filled[place[column]][place[row]] = 1;
  }
  std::vector<std::vector<Index>> columns(n);
  for (Index k = 0; k < n; ++k) {
    for (Index row = k + 1; row < n; ++row) {
      if (filled[k][row] != 0) columns[k].push_back(row);
    }
    for (const Index i : columns[k]) {
      for (const Index j : columns[k]) filled[i][j] = 1;
    }
  }
  return columns;
}

void expect_well_formed(const FrontTree& tree) {
  ASSERT_TRUE(is_permutation(tree.order, tree.size()));
  ASSERT_EQ(std::ssize(tree.first_pivot), tree.fronts() + 1);
  ASSERT_EQ(tree.first_pivot.front(), 0);
  ASSERT_EQ(tree.first_pivot.back(), tree.size());
  ASSERT_TRUE(rises_strictly(tree.first_pivot));
  // In postorder, a front's children are the last subtrees that have no parent yet.
  std::vector<Index> waiting;
  for (Index front = 0; front < tree.fronts(); ++front) {
    std::vector<Index> children;
    for (; !waiting.empty() && tree.parent[waiting.back()] == front; waiting.pop_back()) {
      children.push_back(waiting.back());
    }
    std::ranges::reverse(children);
    ASSERT_TRUE(std::ranges::equal(children, tree.children(front))) << "front " << front;
    waiting.push_back(front);

    const Index parent = tree.parent[front];
    ASSERT_EQ(parent == none, tree.border(front).empty());
    ASSERT_TRUE(rises_strictly(tree.border(front)));
    for (Index k = 0; k < tree.border_rows(front); ++k) {
      const Index position = tree.positions(front)[k];
      ASSERT_GE(position, 0);
      ASSERT_LT(position, tree.pivots(parent) + tree.border_rows(parent));
      ASSERT_EQ(row_at(tree, parent, position), tree.border(front)[k]);
    }
  }
  for (const Index root : waiting) ASSERT_EQ(tree.parent[root], none);
}

void expect_exact_fill(const FrontTree& tree, const Pattern& pattern, Triangle triangle) {
  const auto columns = dense_fill(pattern, triangle, tree.order);
  Offset entries = 0;
  double flops = 0;
  for (Index front = 0; front < tree.fronts(); ++front) {
    std::set<Index> border;
    const Index past = tree.first_pivot[front + 1];
    for (Index pivot = tree.first_pivot[front]; pivot < past; ++pivot) {
      const Offset count = std::ssize(columns[pivot]) + 1;
      entries += count;
      flops += static_cast<double>(count * count);
      border.insert(std::ranges::lower_bound(columns[pivot], past), columns[pivot].end());
    }
    ASSERT_TRUE(std::ranges::equal(border, tree.border(front))) << "front " << front;
  }
  EXPECT_EQ(tree.factor_entries, entries);
  EXPECT_EQ(tree.flops, flops);
}

void expect_entries_mapped(const Structure& structure, const Pattern& pattern, Triangle triangle) {
  const FrontTree& tree = structure.tree;
  const EntryMap& map = structure.entries;
  ASSERT_EQ(std::ssize(map.column_start), pattern.n + 1);
  ASSERT_EQ(map.mirrors.size(), triangle == Triangle::full ? map.sources.size() : 0);
  std::vector<int> uses(pattern.entries.size(), 0);
  Offset whole = 0;
  const auto check = [&](Source source, Index row, Index column, Triangle part) {
    const std::vector<Source> terms = terms_of(map, source);
    ASSERT_TRUE(std::ranges::is_sorted(terms));
    for (const Source term : terms) {
      const auto stored = pattern.entries[term / 2];
      ASSERT_EQ(stored, term % 2 == 0 ? std::pair(row, column) : std::pair(column, row));
      ASSERT_TRUE(is_read(part, stored.first, stored.second));
      ++uses[term / 2];
    }
  };
  for (Index front = 0; front < tree.fronts(); ++front) {
    for (Index pivot = tree.first_pivot[front]; pivot < tree.first_pivot[front + 1]; ++pivot) {
      const Offset start = map.column_start[pivot];
      const Offset end = map.column_start[pivot + 1];
      ASSERT_EQ(map.positions[start], pivot - tree.first_pivot[front]);
      ASSERT_TRUE(rises_strictly({&map.positions[start], static_cast<std::size_t>(end - start)}));
      ASSERT_LT(map.positions[end - 1], tree.pivots(front) + tree.border_rows(front));
      whole += 2 * (end - start - 1) + (map.sources[start] == no_source ? 0 : 1);
      for (Offset entry = start; entry < end; ++entry) {
        const Index row = tree.order[row_at(tree, front, map.positions[entry])];
        const Source mirror = map.mirrors.empty() ? no_source : map.mirrors[entry];
        ASSERT_TRUE(entry == start ? mirror == no_source
                                   : map.sources[entry] != no_source || mirror != no_source);
        check(map.sources[entry], row, tree.order[pivot],
              triangle == Triangle::upper ? Triangle::upper : Triangle::lower);
        check(mirror, row, tree.order[pivot], Triangle::upper);
      }
    }
  }
  EXPECT_EQ(map.matrix_entries, whole);
  for (std::size_t k = 0; k < uses.size(); ++k) {
    const auto [row, column] = pattern.entries[k];
    ASSERT_EQ(uses[k], is_read(triangle, row, column) ? 1 : 0) << "entry " << k;
  }
}

void expect_same(const Structure& one, const Structure& other) {
  const auto fields = [](const Structure& structure) {
    const FrontTree& tree = structure.tree;
    const EntryMap& map = structure.entries;
    return std::tie(tree.order, tree.first_pivot, tree.parent, tree.border_start, tree.border_list,
                    tree.position_list, tree.flops, map.column_start, map.positions, map.sources,
                    map.mirrors, map.repeat_start, structure.shown);
  };
  EXPECT_TRUE(fields(one) == fields(other));
}

}  // namespace sunder::test
