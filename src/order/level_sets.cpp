#include <algorithm>
#include <limits>
#include <utility>

#include "order/refine.hpp"
#include "order/separators.hpp"

namespace sunder::dissection {
namespace {

/// Components are shared out unless the largest holds this much of the weight.
constexpr double giant_share = 0.95;
/// From this size on, a search asks for the memory of the vertices `lead` places ahead.
constexpr Index cached_vertices = 8192;
constexpr Index lead = 8;

/// A cut of the sequence in which vertices were visited: [begin, end) lies between the sides, and
/// the left side is what comes before.
struct Cut {
  Index begin = 0;
  Index end = 0;
  std::array<Index, 3> weight = {};

  [[nodiscard]] Index smaller_side() const { return std::min(weight[left], weight[right]); }
};

/// Breadth-first search.
class Search {
 public:
  Search(const Part& part, Scratch& scratch)
      : part_(part),
        sequence_(scratch.take<Index>(part.size)),
        seen_(scratch.filled<bool>(part.size, false)) {}

  /// Calls `on_level(cut)` for each level of the root's component, until that returns false.
  template <class OnLevel>
  void visit_component(Index root, const OnLevel& on_level) {
    Index end = visited_;
    sequence_[end++] = root;
    seen_[root] = true;
    for (bool goes_on = true; goes_on && visited_ < end;) {
      const Index level_end = end;
      end = append_next_level(visited_, level_end);
      const Index weight = weight_of(visited_, level_end);
      const Index rest = part_.total_weight - weight_before_ - weight;
      goes_on = on_level(Cut{visited_, level_end, {weight_before_, rest, weight}});
      visited_ = level_end;
      weight_before_ += weight;
    }
  }

  struct Components {
    /// The heaviest one, as the middle of a cut.
    Cut largest;
    /// The most even cut between two.
    Cut evenest;
  };

  /// Calls `on_level(cut)` for each level of each component.
  template <class OnLevel>
  Components visit_all(const OnLevel& on_level) {
    Components found;
    for (Index root = 0; visited_ < part_.size; ++root) {
      if (seen_[root]) continue;
      const Index begin = visited_;
      const Index before = weight_before_;
      visit_component(root, [&](const Cut& level) {
        on_level(level);
        return true;
      });
      const Index after = part_.total_weight - weight_before_;
      if (weight_before_ - before > found.largest.weight[between]) {
        found.largest = {begin, visited_, {before, after, weight_before_ - before}};
      }
      const Cut gap = {visited_, visited_, {weight_before_, after, 0}};
      if (gap.smaller_side() > found.evenest.smaller_side()) found.evenest = gap;
    }
    return found;
  }

  [[nodiscard]] std::span<const Index> middle(const Cut& cut) const {
    return {sequence_ + cut.begin, sequence_ + cut.end};
  }

  void write(const Cut& cut, Separator& separator) const {
    std::fill_n(separator.side, part_.size, right);
    for (const Index vertex : std::span(sequence_, cut.begin)) separator.side[vertex] = left;
    for (const Index vertex : middle(cut)) separator.side[vertex] = between;
    std::ranges::copy(middle(cut), separator.members);
    separator.count = cut.end - cut.begin;
    separator.weight = cut.weight;
  }

 private:
  /// Returns the new end of the sequence.
  Index append_next_level(Index begin, Index level_end) {
    const Part part = part_;
    Index* const sequence = sequence_;
    bool* const seen = seen_;
    const bool prefetching = part.size >= cached_vertices;
    Index end = level_end;
    for (Index k = begin; k < level_end; ++k) {
      if (prefetching && k + 2 * lead < end) {
        __builtin_prefetch(part.start + sequence[k + 2 * lead]);
        __builtin_prefetch(part.degree + sequence[k + 2 * lead]);
        __builtin_prefetch(part.adjacent + part.start[sequence[k + lead]]);
      }
      for (const Index other : part.neighbours(sequence[k])) {
        if (seen[other]) continue;
        seen[other] = true;
        sequence[end++] = other;
      }
    }
    return end;
  }

  [[nodiscard]] Index weight_of(Index begin, Index end) const {
    if (part_.total_weight == part_.size) return end - begin;
    Index weight = 0;
    for (Index k = begin; k < end; ++k) weight += part_.weight[sequence_[k]];
    return weight;
  }

  const Part& part_;
  Index* sequence_;
  bool* seen_;
  Index visited_ = 0;
  Index weight_before_ = 0;
};

/// The best of the levels that it is shown.
struct BestLevel {
  Cut cut;
  double cost = std::numeric_limits<double>::infinity();

  /// Returns whether a later level could still be fair.
  bool consider(const Cut& level) {
    const double level_cost = separator_cost(level.weight);
    if (level_cost < cost) *this = {level, level_cost};
    return level_cost < lopsided || level.weight[left] <= level.weight[right];
  }
};

}  // namespace

void separate_by_levels(const Part& part, Stacks& stacks, Separator& separator) {
  Scratch scratch(stacks);
  Search first(part, scratch);
  BestLevel best;
  const auto [largest, evenest] = first.visit_all([&](const Cut& level) { best.consider(level); });
  if (largest.weight[between] < giant_share * part.total_weight) {
    first.write(evenest, separator);
    return;
  }
  const double first_cost = best.cost;
  Search second(part, scratch);
  second.visit_component(first.middle(largest).back(),
                         [&](const Cut& level) { return best.consider(level); });
  (best.cost < first_cost ? second : first).write(best.cut, separator);
  Refiner(part.size, scratch).refine(part, separator);
}

void separate_by_levels(const Part& part, Index root, Stacks& stacks, Separator& separator) {
  Scratch scratch(stacks);
  Search search(part, scratch);
  BestLevel best;
  search.visit_component(root, [&](const Cut& level) { return best.consider(level); });
  search.write(best.cut, separator);
  Refiner(part.size, scratch).refine(part, separator);
}

std::vector<Index> remote_vertices(const Part& part, int count, Stacks& stacks) {
  Scratch scratch(stacks);
  Search first(part, scratch);
  const std::span<const Index> component =
      first.middle(first.visit_all([](const Cut& /*level*/) {}).largest);
  std::vector<Index> remote = {component.back()};
  Index* distance = scratch.filled<Index>(part.size, part.size);
  while (std::ssize(remote) < count) {
    Search search(part, scratch);
    Index depth = 0;
    search.visit_component(remote.back(), [&](const Cut& level) {
      for (const Index v : search.middle(level)) distance[v] = std::min(distance[v], depth);
      ++depth;
      return true;
    });
    remote.push_back(
        *std::ranges::max_element(component, {}, [&](Index v) { return distance[v]; }));
  }
  return remote;
}

}  // namespace sunder::dissection
