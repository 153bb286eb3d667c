#include "symbolic/band_depth.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sunder {
namespace {

/// The predicted time of a full band that is halved `depth` times, with `step` pivots in each front
/// of a leaf.
double band_seconds(const CostModel& model, Index n, Index width, int depth, Index step) {
  const double leaves = std::ldexp(1.0, depth);
  const double length = (n - (leaves - 1) * width) / leaves;
  const auto pivots = static_cast<Index>(std::clamp<double>(length, 1, step));
  const double chain = std::ceil(length / pivots);
  // The two outer leaves, and the separators that touch them, have a border on one side only.
  const double outer = std::min(leaves, 2.0);
  double seconds = chain * (outer * model.work({pivots, width}) +
                            (leaves - outer) * model.work({pivots, 2 * width}) +
                            model.latency({pivots, depth > 1 ? 2 * width : width}));
  for (int level = 0; level < depth; ++level) {
    const FrontSize separator = {std::max(width, 1), std::min(level, 2) * width};
    seconds += std::ldexp(model.work(separator), level) + model.latency(separator);
  }
  return seconds;
}

}  // namespace

int best_band_depth(const CostModel& model, Index n, double mean_width) {
  const auto width = static_cast<Index>(std::ceil(mean_width));
  const Hardware& hardware = model.hardware();
  int best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (int depth = 0; depth == 0 || (n >> depth) > 2 * Offset{width}; ++depth) {
    for (Index step = hardware.pivot_step; step <= 4 * hardware.tile; step *= 2) {
      const double seconds = band_seconds(model, n, width, depth, step);
      if (seconds < least) {
        least = seconds;
        best = depth;
      }
    }
  }
  return best;
}

}  // namespace sunder
