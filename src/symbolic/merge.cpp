#include "symbolic/merge.hpp"

#include <algorithm>
#include <span>

#include "sparse/parallel.hpp"
#include "symbolic/bottom_up.hpp"
#include "symbolic/front_tree.hpp"

namespace sunder {
namespace {

/// Fundamental supernodes, in postorder: chains of only children with nested columns.
struct Supernodes {
  Buffer<Index> of_column;
  Buffer<Index> first_column;
  Buffer<Index> parent;

  [[nodiscard]] Index size() const { return static_cast<Index>(parent.size()); }
};

Supernodes find_supernodes(const Elimination& tree) {
  const Index n = tree.size();
  // A column with a child that is not the column just before it has several.
  std::vector<char> forks(n, 0);
  Supernodes supernodes;
  supernodes.of_column.resize(n);
  supernodes.first_column.reserve(static_cast<std::size_t>(n) + 1);
  for (Index column = 0; column < n; ++column) {
    if (tree.parent[column] > column + 1) forks[tree.parent[column]] = 1;
    const bool continues = column > 0 && tree.parent[column - 1] == column && forks[column] == 0 &&
                           tree.counts[column - 1] == tree.counts[column] + 1;
    if (!continues) supernodes.first_column.push_back(column);
    supernodes.of_column[column] = static_cast<Index>(supernodes.first_column.size()) - 1;
  }
  supernodes.parent.resize(supernodes.first_column.size());
  supernodes.first_column.push_back(n);
  for_each_index(supernodes.size(), supernodes.size(), [&](Index node) {
    const Index above = tree.parent[supernodes.first_column[node + 1] - 1];
    supernodes.parent[node] = above == none ? none : supernodes.of_column[above];
  });
  return supernodes;
}

/// A front while it grows. Times are in seconds.
struct Group {
  Index pivots;
  Index border;
  /// Spent on the zeros that it holds.
  double waste;
  /// When its last child ends, and when it does, on the critical path.
  double ready;
  double finish;
  /// The child that finishes first, which may still merge with another.
  Index last_child;

  [[nodiscard]] FrontSize size() const { return {pivots, border}; }
};

/// Visits the supernodes from the leaves up. Each absorbs the children that it pays to, and lets
/// those that remain merge with one another.
class Merger {
 public:
  Merger(const Elimination& tree, const Supernodes& supernodes, const CostModel& model)
      : tree_(tree),
        supernodes_(supernodes),
        model_(model),
        first_(subtree_starts(supernodes.parent)),
        groups_(supernodes.size()),
        joined_(supernodes.size()) {
    constexpr Offset work_per_node = 32;
    bottom_up(first_, work_per_node * supernodes.size(), [&](std::span<const Index> nodes) {
      std::vector<Index> children;
      for (const Index node : nodes) visit(node, children);
    });
    std::vector<Index> roots;
    list_subtrees(0, supernodes.size(), roots);
    merge_siblings(roots, 0, groups_[roots[0]].finish);
  }

  /// The supernode, always a later one, whose group this one joined, or `none`.
  [[nodiscard]] Index joined(Index node) const { return joined_[node]; }
  [[nodiscard]] FrontSize size(Index node) const { return groups_[node].size(); }

 private:
  /// The roots of the subtrees that make up [begin, end), the last to finish first.
  void list_subtrees(Index begin, Index end, std::vector<Index>& roots) const {
    roots.clear();
    for (Index root = end - 1; root >= begin; root = first_[root] - 1) roots.push_back(root);
    sort_by_finish(roots);
  }

  void sort_by_finish(std::vector<Index>& nodes) const {
    const auto later = [&](Index one, Index other) {
      return std::pair(groups_[one].finish, one) > std::pair(groups_[other].finish, other);
    };
    if (!std::ranges::is_sorted(nodes, later)) std::ranges::sort(nodes, later);
  }

  /// How much of a delay to this subtree the whole tree feels. Its peers on the same level make the
  /// same choice, and are all late together.
  [[nodiscard]] double share_of_path(Index node) const {
    const Buffer<Index>& first_column = supernodes_.first_column;
    return static_cast<double>(first_column[node + 1] - first_column[first_[node]]) / tree_.size();
  }

  /// One front in place of two, which starts at `ready`.
  [[nodiscard]] Group united(const Group& one, const Group& other, Index border,
                             double ready) const {
    const FrontSize size = {one.pivots + other.pivots, border};
    const double added =
        model_.arithmetic(size) - model_.arithmetic(one.size()) - model_.arithmetic(other.size());
    return {
        size.pivots, border, one.waste + other.waste + added, ready, ready + model_.latency(size),
        none};
  }

  /// The work that `both` saves over its two parts, less that of its zeros. A front that grows by
  /// small steps would always find the next step cheap, so it is charged for all of its zeros, and
  /// for filling the tile that it opens.
  [[nodiscard]] double gain(const Group& one, const Group& other, const Group& both) const {
    const auto [fewer, more] = std::minmax(one.pivots, other.pivots);
    const double added = both.waste - one.waste - other.waste;
    double charge = std::min(both.waste, added * both.pivots / (2.0 * fewer));
    if (both.pivots > model_.padded(more)) {
      const double growth = static_cast<double>(model_.padded(both.pivots)) / both.pivots;
      charge *= growth * growth;
    }
    return model_.overhead(one.size()) + model_.overhead(other.size()) -
           model_.overhead(both.size()) - charge;
  }

  void visit(Index node, std::vector<Index>& children) {
    list_subtrees(first_[node], node, children);
    const Index first_column = supernodes_.first_column[node];
    const Index rows = tree_.counts[first_column];
    const Index pivots = supernodes_.first_column[node + 1] - first_column;
    const double ready = children.empty() ? 0 : groups_[children[0]].finish;
    groups_[node] = {
        pivots, rows - pivots, 0, ready, ready + model_.latency({pivots, rows - pivots}), none};
    joined_[node] = none;
    absorb_children(node, children);
    if (children.size() > 1 && absorb_all(node, children)) children.clear();
    merge_children(node, rows, children);
  }

  /// Leaves in `children` those that stay apart.
  void absorb_children(Index node, std::vector<Index>& children) {
    Group& parent = groups_[node];
    double earlier_ready = 0;
    std::size_t kept = 0;
    for (std::size_t k = 0; k < children.size(); ++k) {
      const Group& child = groups_[children[k]];
      const double later_ready = k + 1 < children.size() ? groups_[children[k + 1]].finish : 0;
      const Group both =
          united(child, parent, parent.border, std::max({earlier_ready, child.ready, later_ready}));
      const bool pays =
          gain(child, parent, both) >= share_of_path(node) * (both.finish - parent.finish);
      earlier_ready = std::max(earlier_ready, pays ? child.ready : child.finish);
      if (pays) {
        parent = both;
        joined_[children[k]] = node;
      } else {
        children[kept++] = children[k];
      }
    }
    children.resize(kept);
  }

  /// Absorbing every child takes a level off the critical path, where absorbing one only adds to
  /// it.
  bool absorb_all(Index node, std::span<const Index> children) {
    constexpr std::size_t most_children = 4;
    if (children.size() > most_children) return false;
    Group all = groups_[node];
    double ready = 0;
    double total_gain = 0;
    for (Index child = node - 1; child >= first_[node]; child = first_[child] - 1) {
      ready = std::max(ready, groups_[child].ready);
    }
    for (const Index child : children) {
      const Group both = united(groups_[child], all, all.border, ready);
      total_gain += gain(groups_[child], all, both);
      all = both;
    }
    if (total_gain < share_of_path(node) * (all.finish - groups_[node].finish)) return false;
    groups_[node] = all;
    for (const Index child : children) joined_[child] = node;
    return true;
  }

  /// Small fronts that hang from different columns of a long separator become siblings only when
  /// those columns merge. So each group hands its last child on to the group that absorbs it.
  void merge_children(Index node, Index own_rows, std::vector<Index>& children) {
    Group& parent = groups_[node];
    const Index last_own = merge_siblings(children, own_rows, parent.ready);
    children.clear();
    if (last_own != none) children.push_back(last_own);
    for (Index child = node - 1; child >= first_[node]; child = first_[child] - 1) {
      const Index inherited = joined_[child] == node ? groups_[child].last_child : none;
      if (inherited != none) children.push_back(inherited);
    }
    sort_by_finish(children);
    parent.last_child = merge_siblings(children, parent.pivots + parent.border, parent.ready);
  }

  /// The borders of all the siblings lie within `rows` rows, and their parent waits until
  /// `last_finish` in any case. Returns the last group, or `none`.
  Index merge_siblings(std::span<const Index> siblings, Index rows, double last_finish) {
    if (siblings.empty()) return none;
    Index open = siblings[0];
    for (const Index next : siblings.subspan(1)) {
      const Group& one = groups_[open];
      const Group& other = groups_[next];
      const auto border =
          static_cast<Index>(std::min<Offset>(Offset{one.border} + other.border, rows));
      const Group both = united(one, other, border, std::max(one.ready, other.ready));
      const double delay = std::max(0.0, both.finish - std::max(last_finish, one.finish));
      if (gain(one, other, both) >= (share_of_path(open) + share_of_path(next)) * delay) {
        const Index later = std::max(open, next);
        joined_[std::min(open, next)] = later;
        groups_[later] = both;
        open = later;
      } else {
        open = next;
      }
    }
    return open;
  }

  const Elimination& tree_;
  const Supernodes& supernodes_;
  const CostModel& model_;
  Buffer<Index> first_;
  Buffer<Group> groups_;
  Buffer<Index> joined_;
};

double predicted_seconds(const MergedFronts& fronts, const CostModel& model) {
  std::vector<double> ready(fronts.parent.size(), 0);
  double work = 0;
  double path = 0;
  for (std::size_t front = 0; front < ready.size(); ++front) {
    work += model.work(fronts.sizes[front]);
    double& above = fronts.parent[front] == none ? path : ready[fronts.parent[front]];
    above = std::max(above, ready[front] + model.latency(fronts.sizes[front]));
  }
  return work + path;
}

MergedFronts merged_by_cost(const Elimination& tree, const CostModel& model) {
  const Supernodes supernodes = find_supernodes(tree);
  const Merger merger(tree, supernodes, model);

  // A group is named by its last supernode, so numbering those as they rise puts parents above
  // their children.
  std::vector<Index> tops;
  for (Index node = 0; node < supernodes.size(); ++node) {
    if (merger.joined(node) == none) tops.push_back(node);
  }
  Buffer<Index> group_of(supernodes.size());
  auto groups = static_cast<Index>(tops.size());
  for (Index node = supernodes.size() - 1; node >= 0; --node) {
    group_of[node] = merger.joined(node) == none ? --groups : group_of[merger.joined(node)];
  }
  std::vector<Index> parent(tops.size());
  for (std::size_t group = 0; group < tops.size(); ++group) {
    const Index above = supernodes.parent[tops[group]];
    parent[group] = above == none ? none : group_of[above];
  }

  const Buffer<Index> number = postorder_numbers(parent);
  MergedFronts fronts = {Buffer<Index>(tree.size()), std::vector<Index>(tops.size()),
                         std::vector<FrontSize>(tops.size())};
  for (std::size_t group = 0; group < tops.size(); ++group) {
    fronts.parent[number[group]] = parent[group] == none ? none : number[parent[group]];
    fronts.sizes[number[group]] = merger.size(tops[group]);
  }
  for_each_index(tree.size(), tree.size(), [&](Index column) {
    fronts.front_of[column] = number[group_of[supernodes.of_column[column]]];
  });
  return fronts;
}

}  // namespace

MergedFronts merge_fronts(const Elimination& elimination, const CostModel& model) {
  const Index n = elimination.size();
  if (n == 0) return {};
  MergedFronts fronts = n <= tiny_system_rows ? MergedFronts{Buffer<Index>(n, 0), {none}, {{n, 0}}}
                                              : merged_by_cost(elimination, model);
  fronts.seconds = predicted_seconds(fronts, model);
  return fronts;
}

}  // namespace sunder
