#include "pivoting/problems.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace sunder::test {
namespace {

struct Node {
  Index parent = none;
  Index pivots = 0;
  Index border = 0;
};

/// Appends the subtrees of one level in postorder, and returns their roots.
std::vector<Index> append_level(const std::vector<Level>& levels, std::size_t depth,
                                std::vector<Node>& nodes) {
  std::vector<Index> siblings;
  for (int copy = 0; depth < levels.size() && copy < levels[depth].count; ++copy) {
    const Level& level = levels[depth];
    for (const Index child : append_level(levels, depth + 1, nodes)) {
      nodes[child].parent = static_cast<Index>(nodes.size());
    }
    siblings.push_back(static_cast<Index>(nodes.size()));
    nodes.push_back(
        {none, level.pivots + copy % 2, level.border - (level.border > 1 ? copy % 2 : 0)});
  }
  return siblings;
}

std::vector<Index> choose_positions(Index count, Index rows, unsigned seed) {
  if (count > rows) throw std::invalid_argument("the border is too large");
  std::vector<Index> positions = {0, rows - 1};
  for (const auto inner : random_order(std::max(0, rows - 2), seed)) {
    positions.push_back(static_cast<Index>(inner) + 1);
  }
  positions.resize(count);
  std::sort(positions.begin(), positions.end());
  return positions;
}

FrontTree tree_of(const std::vector<Node>& nodes) {
  FrontTree tree;
  for (const Node& node : nodes) {
    tree.parent.push_back(node.parent);
    tree.first_pivot.push_back(tree.first_pivot.back() + node.pivots);
    tree.border_start.push_back(tree.border_start.back() + node.border);
    for (Index count = node.border + 1; count <= node.border + node.pivots; ++count) {
      tree.factor_entries += count;
      tree.flops += 1.0 * count * count;
    }
  }
  tree.order.resize(tree.first_pivot.back());
  std::iota(tree.order.begin(), tree.order.end(), 0);
  for (Index f = 0; f < tree.fronts(); ++f) {
    for (Index c = 0; c < f; ++c) {
      if (tree.parent[c] == f) tree.child_list.push_back(c);
    }
    tree.child_start.push_back(static_cast<Index>(tree.child_list.size()));
  }
  tree.border_list.resize(tree.border_start.back());
  tree.position_list.resize(tree.border_start.back());
  for (Index f = tree.fronts() - 1; f >= 0; --f) {
    const Index parent = tree.parent[f];
    if (parent == none) continue;
    const Index pivots = tree.pivots(parent);
    Offset place = tree.border_start[f];
    for (const Index at : choose_positions(nodes[f].border, pivots + nodes[parent].border, f)) {
      tree.position_list[place] = at;
      tree.border_list[place++] =
          at < pivots ? tree.first_pivot[parent] + at : tree.border(parent)[at - pivots];
    }
  }
  return tree;
}

}  // namespace

std::shared_ptr<const Structure> structure_of(const std::vector<Level>& levels) {
  std::vector<Node> nodes;
  append_level(levels, 0, nodes);
  auto structure = std::make_shared<Structure>();
  const FrontTree& tree = structure->tree = tree_of(nodes);
  EntryMap& entries = structure->entries;
  for (const Node& node : nodes) {
    for (Index j = 0; j < node.pivots; ++j) {
      for (Index i = j; i < node.pivots + node.border; ++i) {
        entries.positions.push_back(i);
        entries.sources.push_back(2 * structure->stored_entries++);
      }
      entries.column_start.push_back(structure->stored_entries);
    }
  }
  entries.matrix_entries = 2 * structure->stored_entries - tree.size();
  structure->shown = tree.order;
  return structure;
}

Pairing::Pairing(const Structure& structure) : tree(structure.tree), partner(tree.order) {}

void Pairing::pair(Index a, Index b) {
  if (partner[a] != a || partner[b] != b) throw std::invalid_argument("paired twice");
  std::swap(partner[a], partner[b]);
}

void Pairing::pair_leaves_with_borders(Index count) {
  for (Index f = 0; f < tree.fronts(); ++f) {
    if (!tree.children(f).empty()) continue;
    Index v = tree.first_pivot[f];
    const Index last = v + std::min(count, tree.pivots(f));
    for (Index i = tree.border_rows(f) - 1; i >= 0 && v < last; --i) {
      const Index row = tree.border(f)[i];
      if (partner[row] == row) pair(v++, row);
    }
  }
}

Offset Pairing::delays() const {
  Offset count = 0;
  for (Index f = 0; f < tree.fronts(); ++f) {
    for (Index v = tree.first_pivot[f]; v < tree.first_pivot[f + 1]; ++v) {
      for (Index at = f; partner[v] >= tree.first_pivot[at + 1]; at = tree.parent[at]) ++count;
    }
  }
  return count;
}

Problem::Problem(std::shared_ptr<const Structure> analyzed, Field of_field, Form of_form)
    : structure(std::move(analyzed)),
      field(of_field),
      form(of_form),
      n(structure->tree.size()),
      m(n, n) {}

void Problem::set(Index row, Index column, Complex value) {
  if (form == Form::hermitian && row == column) value = value.real();
  value = m(row, column) = field.nearest(value);
  if (form != Form::general && row != column) {
    m(column, row) = form == Form::hermitian ? std::conj(value) : value;
  }
}

void Problem::fill_at_random(unsigned seed) {
  const Dense values = random_dense(static_cast<int>(structure->stored_entries), 2, field, seed);
  int entry = 0;
  for_each_entry(*structure, [&](Index i, Index j) {
    set(j, i, values(entry, 0));
    set(i, j, values(entry++, 1));
  });
}

Offset Problem::plant(const Pairing& pairing, unsigned seed) {
  fill_at_random(seed);
  const double noise = std::min(0.02, 0.2 / std::sqrt(n));
  for (Complex& value : m.values) value = field.nearest(value * noise);

  const Dense large = random_dense(n, 1, field, seed + 1);
  Offset negative = 0;
  for (Index v = 0; v < n; ++v) {
    const Index w = pairing.partner[v];
    const Complex value = v == w && is_hermitian() ? large(v, 0).real() : large(v, 0);
    set(v, v, 0);
    set(w, v, value / std::abs(value) * (1 + std::abs(value) / 2));
    if (v < w || (v == w && value.real() < 0)) ++negative;
  }
  return negative;
}

void Problem::clear_row_and_column(Index v) {
  for (Index i = 0; i < n; ++i) m(i, v) = m(v, i) = 0;
}

}  // namespace sunder::test
