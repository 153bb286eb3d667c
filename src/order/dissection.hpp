/// Nested dissection with vertex separators, on the threads of the current arena. The order depends
/// on the graph alone.
#pragma once

#include "sparse/graph.hpp"

namespace sunder {

/// Sides and separators are measured by their weights.
Order nested_dissection(const Graph& graph);

}  // namespace sunder
