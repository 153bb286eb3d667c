#include <algorithm>
#include <vector>

#include "order/refine.hpp"
#include "order/separators.hpp"

namespace sunder::dissection {
namespace {

/// Smaller graphs are matched greedily whatever the effort says.
constexpr Offset handshake_volume = 4 * task_elements;
constexpr Index coarsest_vertices = 60;
/// The tries share the coarsening until the graph is this many times smaller.
constexpr Index shared_reduction = 16;

/// A graph and ever coarser images of it.
class Hierarchy {
 public:
  /// Stops at `vertices` vertices, or when a step gains little.
  Hierarchy(const Part& finest, Index vertices, const Effort& effort, std::uint32_t seed,
            Scratch& scratch)
      : threads_(effort.threads) {
    levels_.push_back({finest});
    const Index heaviest = finest.total_weight / (coarsest_vertices / 3);
    auto* partner = scratch.take<Index>(finest.size);
    while (coarsest().size > vertices) {
      const Part fine = coarsest();
      const Matching matching =
          fine.volume() < handshake_volume ? Matching::greedy : effort.matching;
      match(fine, matching, heaviest, seed++, threads_, scratch.stacks(), partner);
      levels_.push_back(contract(fine, partner, threads_, scratch));
      if (coarsest().size > fine.size * 0.85) break;
    }
  }

  [[nodiscard]] const Part& coarsest() const { return levels_.back().part; }

  /// One of the vertices that make up a vertex of the coarsest graph.
  [[nodiscard]] Index finest_vertex(Index vertex) const {
    for (std::size_t level = levels_.size() - 1; level > 0; --level) {
      vertex = levels_[level].pairs[vertex][0];
    }
    return vertex;
  }

  /// Turns a separator of the coarsest graph into one of the finest, in place.
  void carry_back(Separator& separator, Refiner& refiner, Stacks& stacks) const {
    for (std::size_t level = levels_.size() - 1; level > 0; --level) {
      project(levels_[level], levels_[level - 1].part, separator, stacks);
      refiner.refine(levels_[level - 1].part, separator);
    }
  }

 private:
  void project(const Coarsened& coarse, const Part& fine, Separator& separator,
               Stacks& stacks) const {
    Scratch scratch(stacks);
    Side* coarse_side = scratch.take<Side>(coarse.part.size);
    std::copy_n(separator.side, coarse.part.size, coarse_side);
    Slices(fine, threads_).for_each([&](int /*slice*/, Index begin, Index end) {
      for (Index v = begin; v < end; ++v) separator.side[v] = coarse_side[coarse.image[v]];
    });
    for (Index& member : separator.vertices()) {
      const auto [one, other] = coarse.pairs[member];
      member = one;
      if (other != one) separator.members[separator.count++] = other;
    }
  }

  std::vector<Coarsened> levels_;
  int threads_;
};

/// The first start is a level of the coarsest graph, which also finds its components.
void try_once(const Part& part, int starts, std::uint32_t seed, Stacks& stacks,
              Separator& separator) {
  Scratch scratch(stacks);
  const Hierarchy hierarchy(part, coarsest_vertices, {}, seed, scratch);
  const Part& coarsest = hierarchy.coarsest();
  separate_by_levels(coarsest, stacks, separator);
  Refiner refiner(part.size, scratch);
  Separator grown(coarsest.size, scratch);
  for (int k = 1; k < starts && separator.count > 0; ++k) {
    refiner.grow(coarsest, static_cast<Index>(scramble(seed + k) % coarsest.size), grown);
    refiner.refine(coarsest, grown);
    keep_if_better(grown, coarsest.size, separator);
  }
  hierarchy.carry_back(separator, refiner, stacks);
}

/// Calls `task(k)` for k in [0, count).
template <class Task>
void run_tasks(int count, const Effort& effort, const Task& task) {
  if (effort.threads > 1) {
    tbb::parallel_for(0, count, task);
  } else {
    for (int k = 0; k < count; ++k) task(k);
  }
}

void separate_coarse_graph(const Part& coarse, const Effort& effort, std::uint32_t seed,
                           Stacks& stacks, Separator& separator) {
  Scratch scratch(stacks);
  std::vector<Separator> others(effort.tries - 1);
  for (Separator& other : others) other = Separator(coarse.size, scratch);
  run_tasks(effort.tries, effort, [&](int k) {
    try_once(coarse, effort.starts, scramble(seed + k), stacks, k == 0 ? separator : others[k - 1]);
  });
  for (const Separator& other : others) keep_if_better(other, coarse.size, separator);
}

}  // namespace

Winner separate_by_coarsening(const Part& part, const Effort& effort, std::uint32_t seed,
                              Stacks& stacks, Separator& separator) {
  Scratch scratch(stacks);
  const Hierarchy shared(part, std::max(part.size / shared_reduction, 4 * coarsest_vertices),
                         effort, seed, scratch);
  std::vector<Separator> levels(effort.searches);
  for (Separator& level : levels) level = Separator(part.size, scratch);
  run_tasks(levels.empty() ? 1 : 2, effort, [&](int task) {
    if (task == 0) {
      separate_coarse_graph(shared.coarsest(), effort, seed, stacks, separator);
      Scratch own(stacks);
      Refiner refiner(part.size, own);
      shared.carry_back(separator, refiner, stacks);
    } else {
      const std::vector<Index> roots = remote_vertices(shared.coarsest(), effort.searches, stacks);
      run_tasks(effort.searches, effort, [&](int k) {
        separate_by_levels(part, shared.finest_vertex(roots[k]), stacks, levels[k]);
      });
    }
  });

  if (separator.count == 0 && is_usable(separator)) return Winner::coarsening;
  const double coarsened_cost = separator_cost(separator.weight);
  for (const Separator& level : levels) keep_if_better(level, part.size, separator);
  return separator_cost(separator.weight) < coarsened_cost ? Winner::levels : Winner::coarsening;
}

}  // namespace sunder::dissection
