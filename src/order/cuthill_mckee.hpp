/// Finds a band whose rows were shuffled.
#pragma once

#include <optional>

#include "sparse/graph.hpp"

namespace sunder {

/// The reverse Cuthill-McKee order. Gives up as soon as a level of a breadth-first search has more
/// than `widest_level` vertices, which on a mesh is after a few steps.
std::optional<Order> reverse_cuthill_mckee(const Graph& graph, Index widest_level);

}  // namespace sunder
