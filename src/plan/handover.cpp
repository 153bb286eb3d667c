#include "plan/handover.hpp"

#include <algorithm>

namespace sunder {

HandoverLayout lay_out_handover(const FrontTree& tree, std::span<const Offset> sizes) {
  const Index fronts = tree.fronts();
  // A front's region holds its own block, and before that the regions of its grandchildren.
  std::vector<Offset> region(fronts);
  std::vector<Offset> regions_of_children(fronts, 0);
  for (Index f = 0; f < fronts; ++f) {
    Offset regions_of_grandchildren = 0;
    for (const Index child : tree.children(f)) {
      regions_of_children[f] += region[child];
      regions_of_grandchildren += regions_of_children[child];
    }
    region[f] = std::max(sizes[f], regions_of_grandchildren);
  }

  HandoverLayout layout = {std::vector<Offset>(fronts), 0};
  std::vector<Offset> children_start(fronts);
  for (Index f = fronts - 1; f >= 0; --f) {
    if (tree.parent[f] == none) {
      layout.start[f] = layout.size;
      children_start[f] = layout.size + region[f];
      layout.size += region[f] + regions_of_children[f];
    }
    Offset next_child = children_start[f];
    Offset next_grandchild = layout.start[f];
    for (const Index child : tree.children(f)) {
      layout.start[child] = next_child;
      children_start[child] = next_grandchild;
      next_child += region[child];
      next_grandchild += regions_of_children[child];
    }
  }
  return layout;
}

}  // namespace sunder
