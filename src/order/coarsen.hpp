/// One step of coarsening: vertices are matched along strong edges, and each pair becomes one.
#pragma once

#include <cstdint>

#include "order/part.hpp"

namespace sunder::dissection {

enum class Matching {
  greedy,     ///< One pass on one thread.
  handshake,  ///< Rounds of proposals on any number of threads, with the same result.
};

/// Each vertex's partner, or the vertex itself. No pair weighs more than `heaviest`.
void match(const Part& part, Matching matching, Index heaviest, std::uint32_t seed, int threads,
           Stacks& stacks, Index* partner);

struct Coarsened {
  Part part;
  /// For each fine vertex, its coarse one.
  const Index* image = nullptr;
  /// For each coarse vertex, its two fine ones, which may be the same.
  const std::array<Index, 2>* pairs = nullptr;
};

/// Coarse vertices keep the order of their first fine ones, whatever `threads` is.
Coarsened contract(const Part& fine, const Index* partner, int threads, Scratch& scratch);

}  // namespace sunder::dissection
