#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "order/coarsen.hpp"

namespace sunder::dissection {
namespace {

constexpr int handshake_rounds = 3;
/// Noise has 20 bits. Added to this, it changes a rating by a factor of up to 1.7.
constexpr float noise_floor = 1.5e6;

/// An edge is as attractive as its strength over the weights of its ends, times a little noise that
/// is the same from both ends.
class Matcher {
 public:
  Matcher(const Part& part, Index heaviest, std::uint32_t seed, const Slices& slices,
          Scratch& scratch, Index* partner)
      : part_(part),
        seed_(scramble(seed) | 1U),
        slices_(slices),
        partner_(partner),
        appeal_(scratch.take<float>(part.size)) {
    slices.for_each([&](int /*slice*/, Index begin, Index end) {
      for (Index v = begin; v < end; ++v) {
        partner_[v] = v;
        appeal_[v] =
            2 * Offset{part.weight[v]} > heaviest ? 0 : 1 / static_cast<float>(part.weight[v]);
      }
    });
  }

  /// Returns the number of matched vertices, as the next one does.
  Index match_greedily() {
    Index matched = 0;
    for (Index v = 0; v < part_.size; ++v) {
      if (appeal_[v] == 0) continue;
      const Index other = favourite(v);
      if (other == v) continue;
      pair(v, other);
      pair(other, v);
      matched += 2;
    }
    return matched;
  }

  Index match_by_handshakes(Scratch& scratch) {
    Index* proposal = scratch.take<Index>(part_.size);
    std::atomic<Index> matched = 0;
    for (int round = 0; round < handshake_rounds; ++round) {
      slices_.for_each([&](int /*slice*/, Index begin, Index end) {
        for (Index v = begin; v < end; ++v) {
          if (appeal_[v] == 0) {
            proposal[v] = v;
          } else if (round == 0 || appeal_[proposal[v]] == 0) {
            proposal[v] = favourite(v);
          }
        }
      });
      slices_.for_each([&](int /*slice*/, Index begin, Index end) {
        Index count = 0;
        for (Index v = begin; v < end; ++v) {
          if (proposal[v] == v || proposal[proposal[v]] != v) continue;
          pair(v, proposal[v]);
          ++count;
        }
        matched += count;
      });
    }
    return matched;
  }

  /// Pairs free vertices that share their first neighbour, or that have none. Without this the
  /// leaves of a star would join its centre one in each step.
  void match_siblings(Scratch& scratch) {
    Index* waiting_at = scratch.filled<Index>(Offset{part_.size} + 1, none);
    for (Index v = 0; v < part_.size; ++v) {
      if (appeal_[v] == 0) continue;
      Index& waiting = waiting_at[part_.degree[v] == 0 ? part_.size : part_.neighbours(v)[0]];
      if (waiting == none) {
        waiting = v;
      } else {
        pair(v, waiting);
        pair(std::exchange(waiting, none), v);
      }
    }
  }

 private:
  void pair(Index vertex, Index other) {
    partner_[vertex] = other;
    appeal_[vertex] = 0;
  }

  /// The free neighbour across the best edge, or the vertex itself.
  [[nodiscard]] Index favourite(Index vertex) const {
    const Offset start = part_.start[vertex];
    const float own = appeal_[vertex];
    // Positive floats order as their bits do, so one integer holds the rating and the neighbour.
    std::uint64_t best = 0;
    for (Offset arc = start; arc < start + part_.degree[vertex]; ++arc) {
      const Index other = part_.adjacent[arc];
      const float strength = part_.strength == nullptr ? 1 : part_.strength[arc];
      const std::uint32_t mixed = (vertex + other) * seed_;
      const std::uint32_t noise = ((mixed ^ (mixed >> 15) ^ vertex ^ other) * 0x846ca68bU) >> 12;
      const float rating =
          own * appeal_[other] * strength * (noise_floor + static_cast<float>(noise));
      best = std::max(best, std::uint64_t{std::bit_cast<std::uint32_t>(rating)} << 32 | other);
    }
    return best >> 32 == 0 ? vertex : static_cast<Index>(best);
  }

  const Part part_;
  std::uint32_t seed_;
  const Slices& slices_;
  Index* partner_;
  /// 1 over the weight of a vertex that is free to match, else 0.
  float* appeal_;
};

}  // namespace

void match(const Part& part, Matching matching, Index heaviest, std::uint32_t seed, int threads,
           Stacks& stacks, Index* partner) {
  Scratch scratch(stacks);
  const Slices slices(part, threads);
  Matcher matcher(part, heaviest, seed, slices, scratch, partner);
  const Index matched = matching == Matching::greedy ? matcher.match_greedily()
                                                     : matcher.match_by_handshakes(scratch);
  if (matched >= part.size / 2) return;
  if (matching == Matching::handshake && matched + matcher.match_greedily() >= part.size / 2)
    return;
  matcher.match_siblings(scratch);
}

}  // namespace sunder::dissection
