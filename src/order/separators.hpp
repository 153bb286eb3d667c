/// Two ways to find a vertex separator. Each writes into one that has room for the part.
#pragma once

#include <cstdint>
#include <vector>

#include "order/coarsen.hpp"
#include "order/part.hpp"

namespace sunder::dissection {

/// Cuts along the best level of two breadth-first searches, the second from where the first ends.
/// On regular grids these are the diagonal cuts, which are the smallest. If the part falls into
/// components that can be shared out, the separator is empty.
void separate_by_levels(const Part& part, Stacks& stacks, Separator& separator);

/// Cuts along the best level of one search, which stays in the component of `root`.
void separate_by_levels(const Part& part, Index root, Stacks& stacks, Separator& separator);

/// Vertices of the largest component, each as far as can be from those before it.
std::vector<Index> remote_vertices(const Part& part, int count, Stacks& stacks);

struct Effort {
  /// Independent separators of the coarse graph, of which the best is carried on.
  int tries = 1;
  /// The separators that each try starts from on its coarsest graph.
  int starts = 1;
  /// Searches of the part itself, from remote vertices of the coarse graph, whose levels compete.
  int searches = 0;
  /// How large graphs are matched.
  Matching matching = Matching::greedy;
  /// The only field that leaves the result unchanged.
  int threads = 1;
};

enum class Winner { coarsening, levels };

/// Coarsens the part, separates the coarsest graph, and refines on the way back.
Winner separate_by_coarsening(const Part& part, const Effort& effort, std::uint32_t seed,
                              Stacks& stacks, Separator& separator);

}  // namespace sunder::dissection
