/// Approximate minimum degree, after Amestoy, Davis and Duff: a quotient graph with bounds on the
/// external degrees, supervariables, mass elimination and aggressive absorption.
#pragma once

#include "sparse/graph.hpp"

namespace sunder {

/// Orders the first `interior` vertices. The others are a halo: they count in every degree and are
/// never eliminated, and the edges among them may be left out. Degrees are sums of weights.
Order minimum_degree(const Graph& graph, Index interior);

/// Orders all of them, and reports to the caller's `Progress`.
Order minimum_degree(const Graph& graph);

}  // namespace sunder
