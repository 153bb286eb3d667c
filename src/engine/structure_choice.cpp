#include "engine/structure_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "order/minimum_degree.hpp"
#include "symbolic/front_tree.hpp"

namespace sunder::engine {
namespace {

/// A matrix is plainly a band if its envelope holds at most this many times its own entries.
constexpr Offset full_band_ratio = 2;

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

Candidate merged(Ordering ordering, std::shared_ptr<const Elimination> elimination,
                 const CostModel& model) {
  MergedFronts fronts = merge_fronts(*elimination, model);
  return {ordering, std::move(elimination), std::move(fronts)};
}

/// The first of the two, unless the other is faster, or as fast with fewer flops.
Candidate better(Candidate one, Candidate other) {
  const bool improves = std::pair(other.fronts.seconds, other.elimination->flops) <
                        std::pair(one.fronts.seconds, one.elimination->flops);
  return improves ? std::move(other) : std::move(one);
}

}  // namespace

OrderingChooser::OrderingChooser(const Graph& graph, Ordering ordering,
                                 std::span<const Index> fixed)
    : graph_(graph), ordering_(ordering) {
  if (ordering == Ordering::natural || ordering == Ordering::given) fixed_ = eliminated(fixed);
}

Candidate OrderingChooser::choose(const CostModel& model) {
  if (fixed_) return merged(ordering_, fixed_, model);
  if (ordering_ == Ordering::amd) return by_degree(model);
  if (ordering_ == Ordering::band) return band(model);
  return automatic(model);
}

Candidate OrderingChooser::automatic(const CostModel& model) {
  if (graph_.size() <= tiny_system_rows) {
    return better(merged(Ordering::natural, eliminated(natural_order(graph_.size())), model),
                  by_degree(model));
  }
  if (profile().envelope() <= full_band_ratio * (sparse_part().graph().arcs() / 2)) {
    return band(model);
  }
  return better(by_degree(model), band(model));
}

Candidate OrderingChooser::band(const CostModel& model) {
  const int depth = best_band_depth(model, sparse_part().graph().size(), profile().width());
  return merged(Ordering::band, eliminated(sparse_part().completed(profile().cut(depth))), model);
}

Candidate OrderingChooser::by_degree(const CostModel& model) {
  if (!by_degree_) {
    by_degree_ = eliminated(sparse_part().completed(minimum_degree(sparse_part().graph())));
  }
  return merged(Ordering::amd, by_degree_, model);
}

const WithoutDenseRows& OrderingChooser::sparse_part() {
  if (!sparse_part_) sparse_part_.emplace(graph_);
  return *sparse_part_;
}

const Profile& OrderingChooser::profile() {
  const Graph& graph = sparse_part().graph();
  if (!profile_) profile_.emplace(graph, natural_order(graph.size()));
  return *profile_;
}

std::shared_ptr<const Elimination> OrderingChooser::eliminated(std::span<const Index> order) const {
  return std::make_shared<const Elimination>(eliminate(graph_, order));
}

}  // namespace sunder::engine
