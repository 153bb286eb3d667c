/// The matching of rows to columns whose entries have the largest product, by the shortest
/// augmenting paths of Duff and Koster. The result depends on the matrix alone.
#pragma once

#include <vector>

#include "scale/levels.hpp"

namespace sunder {

struct RowMatching {
  /// The column of each row: always a permutation.
  std::vector<Index> columns;
  /// The structural rank: the rows whose matched entry is not zero.
  Index rank = 0;
  /// No scaled entry has a level above 0. With full rank every matched one has level 0; otherwise
  /// some entry of each row and column that is not empty has.
  LevelScaling scaling;
};

/// Of equal entries it prefers the diagonal. If the matrix is structurally singular, as many rows
/// as can be are matched, though not always to the largest product, and each chain of matched
/// entries is closed into a cycle by a zero.
///
/// Many scalings fit a matching. The search starts from `column_scaling`, if it is given, and
/// changes that no more than it must.
RowMatching maximum_product_matching(const LevelMatrix& matrix,
                                     std::span<const Level> column_scaling = {});

}  // namespace sunder
