#include <atomic>

#include "order/coarsen.hpp"

namespace sunder::dissection {
namespace {

/// Where a slice's coarse vertices and their lists start.
struct Share {
  Index vertex;
  Offset arc;
};

struct CoarseArrays {
  Offset* start;
  Index* degree;
  Index* weight;
  Index* adjacent;
  float* strength;
};

/// Writes the lists of the coarse vertices from `first` to `past`, and returns their total length.
/// The last place before `past.arc` is spare: it takes the edges inside a pair.
Offset merge_lists(const Part fine, const Coarsened& coarse, Share first, Share past,
                   CoarseArrays out, Stacks& stacks) {
  Scratch scratch(stacks);
  // A neighbour is already in the current list if its last place is not before that list's start.
  Offset* last_place = scratch.filled<Offset>(coarse.part.size, none);
  const Index* image = coarse.image;
  const Offset spare = past.arc - 1;
  out.strength[spare] = 0;
  Offset end = first.arc;
  for (Index vertex = first.vertex; vertex < past.vertex; ++vertex) {
    const Offset begin = end;
    const auto add_list = [&](Index member) {
      const Offset start = fine.start[member];
      const Offset stop = start + fine.degree[member];
      for (Offset arc = start; arc < stop; ++arc) {
        const Index other = image[fine.adjacent[arc]];
        const Offset last = last_place[other];
        const Offset is_new = static_cast<Offset>(last < begin);
        const Offset place = last + ((end - last) & -is_new);
        out.strength[end] = 0;
        out.strength[place] += fine.strength == nullptr ? 1 : fine.strength[arc];
        out.adjacent[end] = other;
        last_place[other] = place;
        end += is_new;
      }
      return fine.weight[member];
    };
    const auto [one, other] = coarse.pairs[vertex];
    last_place[vertex] = spare;
    out.weight[vertex] = add_list(one);
    if (other != one) out.weight[vertex] += add_list(other);
    last_place[vertex] = none;
    out.start[vertex] = begin;
    out.degree[vertex] = static_cast<Index>(end - begin);
  }
  return end - first.arc;
}

}  // namespace

Coarsened contract(const Part& fine, const Index* partner, int threads, Scratch& scratch) {
  const Slices slices(fine, threads);
  Share* shares = scratch.filled<Share>(slices.count() + 1, {0, 0});
  slices.for_each([&](int slice, Index begin, Index end) {
    Share share = {0, 1};
    for (Index v = begin; v < end; ++v) {
      share.vertex += static_cast<Index>(v <= partner[v]);
      share.arc += fine.degree[v] * static_cast<Offset>(v <= partner[v]) +
                   fine.degree[partner[v]] * static_cast<Offset>(v < partner[v]);
    }
    shares[slice + 1] = share;
  });
  for (int slice = 0; slice < slices.count(); ++slice) {
    shares[slice + 1].vertex += shares[slice].vertex;
    shares[slice + 1].arc += shares[slice].arc;
  }

  const auto [size, room] = shares[slices.count()];
  auto* image = scratch.take<Index>(fine.size);
  auto* pairs = scratch.take<std::array<Index, 2>>(size);
  slices.for_each([&](int slice, Index begin, Index /*end*/) {
    const Index past = shares[slice + 1].vertex;
    for (Index v = begin, next = shares[slice].vertex; next < past; ++v) {
      pairs[next] = {v, partner[v]};
      next += static_cast<Index>(v <= partner[v]);
    }
    for (Index k = shares[slice].vertex; k < past; ++k) image[pairs[k][0]] = image[pairs[k][1]] = k;
  });

  const CoarseArrays out = {scratch.take<Offset>(size), scratch.take<Index>(size),
                            scratch.take<Index>(size), scratch.take<Index>(room),
                            scratch.take<float>(room)};
  Coarsened coarse = {
      {size, 0, fine.total_weight, out.start, out.degree, out.weight, out.adjacent, out.strength},
      image,
      pairs};
  std::atomic<Offset> arcs = 0;
  slices.for_each([&](int slice, Index /*begin*/, Index /*end*/) {
    arcs += merge_lists(fine, coarse, shares[slice], shares[slice + 1], out, scratch.stacks());
  });
  coarse.part.arcs = arcs;
  return coarse;
}

}  // namespace sunder::dissection
