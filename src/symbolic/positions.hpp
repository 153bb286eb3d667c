/// From pivot numbers to positions in a front.
#pragma once

#include <algorithm>
#include <span>

#include "symbolic/front_tree.hpp"

namespace sunder {

/// Writes the position of each of the rising `rows`, all of which the front has.
inline void find_positions(const FrontTree& tree, Index front, std::span<const Index> rows,
                           Index* positions) {
  const Index first = tree.first_pivot[front];
  const Index pivots = tree.pivots(front);
  const Index* border = tree.border(front).data();
  const Index length = tree.border_rows(front);
  Index next = 0;
  for (const Index row : rows) {
    if (row - first < pivots) {
      *positions++ = row - first;
      continue;
    }
    if (border[next] != row) {
      next += count_below(border + next, std::min(length - next, row - border[next]), row);
    }
    *positions++ = pivots + next++;
  }
}

}  // namespace sunder
