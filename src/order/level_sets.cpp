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

/// A cut of a sequence of all the vertices: the separator is [begin, end), and the sides are what
/// comes before and after.
struct Cut {
  Index begin = 0;
  Index end = 0;
  std::array<Index, 3> weight = {};
};

class Sweeper {
 public:
  Sweeper(const Part& part, Scratch& scratch)
      : part_(part),
        sequence_(scratch.take<Index>(part.size)),
        best_sequence_(scratch.take<Index>(part.size)),
        seen_(scratch.take<bool>(part.size)),
        distance_(scratch.filled<Index>(part.size, part.size)) {}

  /// Searches from `root`, then through the other components. Returns false if it has found an
  /// empty separator, so that there is no point in going on.
  bool sweep(Index root) {
    std::fill_n(seen_, part_.size, false);
    visited_ = 0;
    weight_before_ = 0;
    improved_ = false;
    Cut giant;
    Cut evenest;
    for (Index next = 0; visited_ < part_.size; root = next) {
      Cut component = {visited_, 0, {weight_before_, 0, 0}};
      search_component(root);
      component.end = visited_;
      component.weight[between] = weight_before_ - component.weight[left];
      if (component.weight[between] > giant.weight[between]) giant = component;
      const Cut after = {
          visited_, visited_, {weight_before_, part_.total_weight - weight_before_, 0}};
      if (smaller_side(after) > smaller_side(evenest)) evenest = after;
      while (visited_ < part_.size && seen_[next]) ++next;
    }
    giant_ = {sequence_ + giant.begin, sequence_ + giant.end};
    const bool connected = giant.weight[between] >= giant_share * part_.total_weight;
    if (!connected) best_ = evenest;
    if (!connected || improved_) std::swap(sequence_, best_sequence_);
    return connected;
  }

  /// The vertex of the largest component that is farthest from all the roots so far.
  [[nodiscard]] Index remotest() const {
    Index remotest = giant_.back();
    Index most = distance_[remotest];
    for (const Index vertex : giant_) {
      if (distance_[vertex] > most) most = distance_[remotest = vertex];
    }
    return remotest;
  }

  void write_best(Separator& separator) const {
    for (Index k = 0; k < part_.size; ++k) {
      separator.side[best_sequence_[k]] = k < best_.begin ? left : k < best_.end ? between : right;
    }
    std::copy(best_sequence_ + best_.begin, best_sequence_ + best_.end, separator.members);
    separator.count = best_.end - best_.begin;
    separator.weight = best_.weight;
  }

 private:
  static Index smaller_side(const Cut& cut) {
    return std::min(cut.weight[left], cut.weight[right]);
  }

  void search_component(Index root) {
    const Part part = part_;
    Index* const sequence = sequence_;
    bool* const seen = seen_;
    Index end = visited_;
    sequence[end++] = root;
    seen[root] = true;
    for (Index level = 0; visited_ < end; ++level) {
      const Index level_end = end;
      Index weight = 0;
      for (Index k = visited_; k < level_end; ++k) {
        if (part.size >= cached_vertices && k + 2 * lead < end) prefetch(k);
        const Index vertex = sequence[k];
        weight += part.weight[vertex];
        distance_[vertex] = std::min(distance_[vertex], level);
        for (const Index other : part.neighbours(vertex)) {
          if (seen[other]) continue;
          seen[other] = true;
          sequence[end++] = other;
        }
      }
      offer({visited_,
             level_end,
             {weight_before_, part.total_weight - weight_before_ - weight, weight}});
      visited_ = level_end;
      weight_before_ += weight;
    }
  }

  void prefetch(Index place) const {
    const Index later = sequence_[place + 2 * lead];
    __builtin_prefetch(part_.start + later);
    __builtin_prefetch(part_.degree + later);
    __builtin_prefetch(part_.weight + later);
    __builtin_prefetch(distance_ + later);
    __builtin_prefetch(part_.adjacent + part_.start[sequence_[place + lead]]);
  }

  void offer(const Cut& cut) {
    const double cost = separator_cost(cut.weight);
    if (cost >= best_cost_) return;
    best_ = cut;
    best_cost_ = cost;
    improved_ = true;
  }

  const Part& part_;
  Index* sequence_;
  Index* best_sequence_;
  bool* seen_;
  /// From the nearest root.
  Index* distance_;
  std::span<const Index> giant_;
  Index visited_ = 0;
  Index weight_before_ = 0;
  Cut best_;
  double best_cost_ = std::numeric_limits<double>::infinity();
  bool improved_ = false;
};

}  // namespace

void separate_by_levels(const Part& part, int sweeps, Stacks& stacks, Separator& separator) {
  Scratch scratch(stacks);
  Sweeper sweeper(part, scratch);
  const bool connected = sweeper.sweep(0);
  for (int k = 1; connected && k < sweeps; ++k) sweeper.sweep(sweeper.remotest());
  sweeper.write_best(separator);
  if (connected) Refiner(part.size, scratch).refine(part, separator);
}

}  // namespace sunder::dissection
