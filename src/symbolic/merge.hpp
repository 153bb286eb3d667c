/// Groups the columns of an elimination tree into fronts: supernodes first, then whatever merges
/// the cost model says pay for the zeros that they add.
#pragma once

#include <vector>

#include "symbolic/cost_model.hpp"
#include "symbolic/elimination.hpp"

namespace sunder {

/// Fronts in postorder. Taking their columns front by front, rising within each, eliminates every
/// column after its descendants, so L has the same entries.
struct MergedFronts {
  /// The front of each column of the elimination.
  Buffer<Index> front_of;
  /// Each front's parent, or `none`.
  std::vector<Index> parent;
  /// The border is exact, except that for merged siblings it is an upper bound.
  std::vector<FrontSize> sizes;
  /// The predicted time of one factorization and one solve.
  double seconds = 0;
};

MergedFronts merge_fronts(const Elimination& elimination, const CostModel& model);

}  // namespace sunder
