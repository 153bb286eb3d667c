#include "plan/child_shares.hpp"

#include <numeric>

namespace sunder {
namespace {

/// Calls `visit(strip number, share)` for each strip of the parent that `child` reaches.
template <class Visit>
void for_each_share(const FrontTree& tree, std::span<const TiledFront> fronts, Index child,
                    Index strip, Visit visit) {
  const TiledFront& front = fronts[child];
  const std::span<const Index> positions = tree.positions(child);
  for (Index row = 0; row < front.border;) {
    const TiledFront& parent = fronts[front.parent];
    const Index index = parent.slice_at(positions[row], strip);
    const Slice slice = parent.slice(index, strip);
    ChildShare share = {front.update, front.vector_start, child, row, 0};
    for (; row < front.border && positions[row] < slice.position + slice.size; ++row) {
      share.mask |= 1U << (positions[row] - slice.position);
    }
    visit(parent.first_strip + index, share);
  }
}

}  // namespace

ChildShares find_child_shares(const FrontTree& tree, std::span<TiledFront> fronts, Index strip) {
  Offset strips = 0;
  for (TiledFront& front : fronts) {
    front.first_strip = strips;
    strips += front.slices(strip);
  }
  ChildShares result;
  std::vector<Offset>& start = result.strip_start;
  start.assign(strips + 1, 0);
  for (Index child = 0; child < tree.fronts(); ++child) {
    for_each_share(tree, fronts, child, strip, [&](Offset at, const ChildShare&) { ++start[at]; });
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  result.shares.resize(start.back());
  for (Index child = tree.fronts() - 1; child >= 0; --child) {
    for_each_share(tree, fronts, child, strip,
                   [&](Offset at, const ChildShare& share) { result.shares[--start[at]] = share; });
  }
  return result;
}

}  // namespace sunder
