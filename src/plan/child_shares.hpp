/// The child-to-parent maps, turned round so that a strip of the parent finds its children at once.
#pragma once

#include <span>
#include <vector>

#include "plan/tiles.hpp"

namespace sunder {

/// For each strip of each front, the children that have rows in it, rising. A child has no share in
/// a strip that it misses, so the size is O(Σb).
struct ChildShares {
  std::vector<Offset> strip_start;
  std::vector<ChildShare> shares;
};

/// Sets `first_strip` in `fronts`, whose updates and vectors must have their places.
ChildShares find_child_shares(const FrontTree& tree, std::span<TiledFront> fronts, Index strip);

}  // namespace sunder
