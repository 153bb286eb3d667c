#include "engine/structure_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "order/cuthill_mckee.hpp"
#include "order/dissection.hpp"
#include "order/minimum_degree.hpp"
#include "symbolic/band_depth.hpp"
#include "symbolic/front_tree.hpp"

namespace sunder::engine {
namespace {

/// A matrix is plainly a band if its envelope holds at most this many times its own entries.
constexpr double band_ratio = 1.5;

/// From this volume of a graph on, dissection and the factorization have work for several threads.
constexpr Offset threaded_volume = 30'000;

/// Below this volume minimum degree comes first. Above it dissection does, whose threads make up
/// for its greater work, and whose short tree a GPU is sure to repay if it is used again.
constexpr Offset dissection_volume(Reuse reuse, Device::Type device) {
  return reuse == Reuse::many && device == Device::Type::cuda ? threaded_volume : 250'000;
}

/// Those within which a second ordering must pay for itself.
constexpr double factorizations(Reuse reuse) { return reuse == Reuse::once ? 1 : 100; }

/// The share of the predicted time that a second ordering may be hoped to save.
constexpr double hoped_saving = 0.3;
/// For each element of a graph's volume: to order it, and to count and merge.
constexpr double reordering_seconds = 0.15e-6;
constexpr double counting_seconds = 0.005e-6;
/// The same for one core that dissects a graph below the `dissection_volume`.
constexpr double dissecting_seconds = 0.4e-6;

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
                                 std::span<const Index> fixed, Reuse reuse)
    : graph_(graph), ordering_(ordering), reuse_(reuse) {
  if (ordering == Ordering::natural || ordering == Ordering::given) fixed_ = eliminated(fixed);
}

Candidate OrderingChooser::choose(const CostModel& model, Device::Type device) {
  if (fixed_) return merged(ordering_, fixed_, model);
  return ordering_ == Ordering::automatic ? automatic(model, device) : computed(ordering_, model);
}

Candidate OrderingChooser::automatic(const CostModel& model, Device::Type device) {
  if (graph_.size() <= tiny_system_rows) {
    return better(merged(Ordering::natural, eliminated(natural_order(graph_.size())), model),
                  computed(Ordering::amd, model));
  }
  if (fills_its_envelope(profile())) return computed(Ordering::band, model);

  const bool large = compressed().graph().volume() >= dissection_volume(reuse_, device);
  Candidate best = computed(large ? Ordering::nd : Ordering::amd, model);
  const bool repays = large || device == Device::Type::cuda ? repays_another_ordering(best)
                                                            : repays_dissection_on_cpu(best, model);
  if (repays && !(large && is_mesh(*best.elimination))) {
    best = better(std::move(best), computed(large ? Ordering::amd : Ordering::nd, model));
  }
  if (profile().envelope() + graph_.size() <= best.elimination->factor_entries) {
    best = better(std::move(best), computed(Ordering::band, model));
  }
  return best;
}

Candidate OrderingChooser::computed(Ordering ordering, const CostModel& model) {
  if (ordering == Ordering::band) {
    const int depth = best_band_depth(model, sparse_part().graph().size(), profile().width());
    return merged(ordering, eliminated(sparse_part().completed(profile().cut(depth))), model);
  }
  const bool dissect = ordering == Ordering::nd;
  std::shared_ptr<const Elimination>& kept = dissect ? by_dissection_ : by_degree_;
  if (!kept) {
    const Graph& graph = compressed().graph();
    Order order = dissect ? nested_dissection(graph) : minimum_degree(graph);
    kept = eliminated(sparse_part().completed(compressed().expanded(std::move(order))));
  }
  return merged(ordering, kept, model);
}

double OrderingChooser::ordering_seconds() const {
  const Offset reordered = compressed_ ? compressed_->graph().volume() : 0;
  return reordering_seconds * static_cast<double>(reordered) +
         counting_seconds * static_cast<double>(graph_.volume());
}

bool OrderingChooser::repays_another_ordering(const Candidate& first) const {
  return hoped_saving * first.fronts.seconds * factorizations(reuse_) > ordering_seconds();
}

/// Dissection saves flops, and time that cores spend waiting for a tall tree. It leaves the costs
/// of each row and each front, which are most of the time of a small matrix.
bool OrderingChooser::repays_dissection_on_cpu(const Candidate& by_degree, const CostModel& model) {
  double work = 0;
  for (const FrontSize front : by_degree.fronts.sizes) work += model.work(front);
  const double path = by_degree.fronts.seconds - work;
  const Offset volume = compressed().graph().volume();
  const double rows = graph_.weights.empty()
                          ? graph_.size()
                          : std::reduce(graph_.weights.begin(), graph_.weights.end());
  const double flops = by_degree.elimination->flops * std::pow(rows / graph_.size(), 3);
  const double at_stake = path > work && graph_.volume() >= threaded_volume
                              ? by_degree.fronts.seconds
                              : flops / model.hardware().flops_per_second;
  return hoped_saving * at_stake * model.hardware().workers * factorizations(reuse_) >
         dissecting_seconds * static_cast<double>(volume);
}

/// Minimum degree can beat dissection on networks that hardly fill in, and on graphs that have no
/// small separators. A mesh lies between: no column is much longer than a plane through a cube.
bool OrderingChooser::is_mesh(const Elimination& dissected) {
  const double nodes = std::max(compressed().graph().size(), 1);
  const double plane = std::cbrt(nodes * nodes) * graph_.size() / nodes;
  return dissected.factor_entries > 3 * (graph_.arcs() / 2 + graph_.size()) &&
         std::ranges::max(dissected.counts) < 4 * plane;
}

bool OrderingChooser::fills_its_envelope(const Profile& profile) {
  return static_cast<double>(profile.envelope()) <=
         band_ratio * static_cast<double>(sparse_part().graph().arcs()) / 2;
}

const WithoutDenseRows& OrderingChooser::sparse_part() {
  if (!sparse_part_) sparse_part_.emplace(graph_);
  return *sparse_part_;
}

const Compressed& OrderingChooser::compressed() {
  if (!compressed_) compressed_.emplace(sparse_part().graph());
  return *compressed_;
}

const Profile& OrderingChooser::profile() {
  if (profile_) return *profile_;
  const Graph& graph = sparse_part().graph();
  profile_.emplace(graph, natural_order(graph.size()));
  if (fills_its_envelope(*profile_)) return *profile_;

  // A search from inside a band has levels of twice its half-width. When a band is asked for, the
  // search goes on however wide it gets.
  const double widest = 4 + band_ratio * static_cast<double>(graph.arcs()) / graph.size();
  const Index limit = ordering_ == Ordering::band ? graph.size() : static_cast<Index>(widest);
  if (std::optional<Order> sequence = reverse_cuthill_mckee(graph, limit)) {
    Profile found(graph, std::move(*sequence));
    if (found.envelope() < profile_->envelope()) profile_ = std::move(found);
  }
  return *profile_;
}

std::shared_ptr<const Elimination> OrderingChooser::eliminated(std::span<const Index> order) const {
  return std::make_shared<const Elimination>(eliminate(graph_, order));
}

}  // namespace sunder::engine
