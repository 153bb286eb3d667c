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
  separate_by_levels(coarsest, 2, stacks, separator);
  Refiner refiner(part.size, scratch);
  Separator grown(coarsest.size, scratch);
  for (int k = 1; k < starts && separator.count > 0; ++k) {
    refiner.grow(coarsest, static_cast<Index>(scramble(seed + k) % coarsest.size), grown);
    refiner.refine(coarsest, grown);
    keep_if_better(grown, coarsest.size, separator);
  }
  hierarchy.carry_back(separator, refiner, stacks);
}

}  // namespace

void separate_by_coarsening(const Part& part, const Effort& effort, std::uint32_t seed,
                            Stacks& stacks, Separator& separator) {
  Scratch scratch(stacks);
  const Hierarchy shared(part, std::max(part.size / shared_reduction, 4 * coarsest_vertices),
                         effort, seed, scratch);
  const Part& coarse = shared.coarsest();
  std::vector<Separator> others(effort.tries - 1);
  for (Separator& other : others) other = Separator(coarse.size, scratch);
  const auto run = [&](int k) {
    try_once(coarse, effort.starts, scramble(seed + k), stacks, k == 0 ? separator : others[k - 1]);
  };
  if (effort.threads > 1) {
    tbb::parallel_for(0, effort.tries, run);
  } else {
    for (int k = 0; k < effort.tries; ++k) run(k);
  }
  for (const Separator& other : others) keep_if_better(other, coarse.size, separator);
  Refiner refiner(part.size, scratch);
  shared.carry_back(separator, refiner, stacks);
}

}  // namespace sunder::dissection
