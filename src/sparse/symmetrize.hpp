/// The graph of a matrix.
#pragma once

#include "sparse/graph.hpp"
#include "sparse/sorted_pattern.hpp"
#include "sunder/options.hpp"

namespace sunder {

/// The graph of B + Bᵀ, where B is the part of the matrix that is read. Neighbours rise.
Graph symmetrized(const SortedPattern& pattern, Triangle triangle);

}  // namespace sunder
