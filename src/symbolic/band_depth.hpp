/// How deep to cut a band. Each level halves the chains of the leaves, and from the second on they
/// have twice the border and four times the flops.
#pragma once

#include "symbolic/cost_model.hpp"

namespace sunder {

/// The number of halvings with the least predicted time for a full band of that half-width.
int best_band_depth(const CostModel& model, Index n, double mean_width);

}  // namespace sunder
