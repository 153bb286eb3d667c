/// Two ways to find a vertex separator. Each writes into one that has room for the part.
#pragma once

#include <cstdint>

#include "order/coarsen.hpp"
#include "order/part.hpp"

namespace sunder::dissection {

/// Cuts along a level of a breadth-first search, the best of `sweeps` from vertices far apart. On
/// regular grids these are the diagonal cuts, which are the smallest. If the part falls into
/// components that can be shared out, the separator is empty.
void separate_by_levels(const Part& part, int sweeps, Stacks& stacks, Separator& separator);

struct Effort {
  /// Independent separators of the coarse graph, of which the best is carried on.
  int tries = 1;
  /// The separators that each try starts from on its coarsest graph.
  int starts = 1;
  /// How large graphs are matched.
  Matching matching = Matching::greedy;
  /// The only field that leaves the result unchanged.
  int threads = 1;
};

/// Coarsens the part, separates the coarsest graph, and refines on the way back.
void separate_by_coarsening(const Part& part, const Effort& effort, std::uint32_t seed,
                            Stacks& stacks, Separator& separator);

}  // namespace sunder::dissection
