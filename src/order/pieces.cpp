#include "order/pieces.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "order/minimum_degree.hpp"

namespace sunder::dissection {
namespace {

/// Where a slice's vertices and lists start on each side, the separator being the third.
struct Share {
  std::array<Index, 3> vertex;
  std::array<Offset, 3> arc;
};

struct SideArrays {
  Offset* start;
  Index* degree;
  Index* weight;
  Index* names;
  Index* adjacent;
};

/// Gives numbers from 0 to the names that it is asked for, in that order.
class Numbering {
 public:
  Numbering(Offset most, Scratch& scratch)
      : mask_(std::bit_ceil(static_cast<std::size_t>(2 * most)) - 1),
        slots_(scratch.filled<Index>(static_cast<Offset>(mask_) + 1, none)),
        names_(scratch.take<Index>(most)) {}

  Index number_of(Index name) {
    std::size_t slot = scramble(name) & mask_;
    while (slots_[slot] != none && names_[slots_[slot]] != name) slot = (slot + 1) & mask_;
    if (slots_[slot] == none) names_[slots_[slot] = count_++] = name;
    return slots_[slot];
  }
  [[nodiscard]] Index name_of(Index number) const { return names_[number]; }
  [[nodiscard]] Index count() const { return count_; }

 private:
  std::size_t mask_;
  Index* slots_;
  Index* names_;
  Index count_ = 0;
};

/// The piece's vertices, then those of its halo, without the edges inside the halo.
Graph with_halo(const Graph& whole, const Piece& piece, Scratch& scratch) {
  const Part& part = piece.part;
  Graph graph;
  graph.start.resize(Offset{part.size} + 1);
  for (Index v = 0; v < part.size; ++v)
    graph.start[v + 1] = graph.start[v] + whole.degree(piece.names[v]);
  const Offset outward = graph.arcs() - part.arcs;
  graph.adjacent.resize(graph.arcs() + outward);

  // A list of the piece is the list of the whole graph with the halo left out.
  Numbering halo(std::min<Offset>(outward, whole.size()), scratch);
  Offset* halo_degree = scratch.filled<Offset>(std::min<Offset>(outward, whole.size()), 0);
  for (Index v = 0; v < part.size; ++v) {
    const std::span<const Index> inner = part.neighbours(v);
    Index* next = std::ranges::copy(inner, graph.adjacent.data() + graph.start[v]).out;
    if (part.degree[v] == graph.degree(v)) continue;
    std::size_t passed = 0;
    for (const Index name : whole.neighbours(piece.names[v])) {
      if (passed < inner.size() && piece.names[inner[passed]] == name) {
        ++passed;
      } else {
        const Index number = halo.number_of(name);
        ++halo_degree[number];
        *next++ = part.size + number;
      }
    }
  }

  for (Index h = 0; h < halo.count(); ++h) graph.start.push_back(graph.arcs() + halo_degree[h]);
  for (Index v = 0; v < part.size; ++v) {
    for (const Index other : graph.neighbours(v).subspan(part.degree[v])) {
      graph.adjacent[graph.start[other] + --halo_degree[other - part.size]] = v;
    }
  }
  if (!whole.weights.empty()) {
    graph.weights.assign(part.weight, part.weight + part.size);
    for (Index h = 0; h < halo.count(); ++h)
      graph.weights.push_back(whole.weights[halo.name_of(h)]);
  }
  return graph;
}

}  // namespace

Piece whole_piece(const Graph& graph, Scratch& scratch) {
  const Index n = graph.size();
  auto* degree = scratch.take<Index>(n);
  auto* weight = scratch.take<Index>(n);
  auto* names = scratch.take<Index>(n);
  const Offset total = sum_over(n, n, [&](Index v) {
    degree[v] = graph.degree(v);
    names[v] = v;
    return weight[v] = graph.weight(v);
  });
  return {{n, graph.arcs(), static_cast<Index>(total), graph.start.data(), degree, weight,
           graph.adjacent.data()},
          names};
}

std::array<Piece, 2> split(const Piece& piece, const Separator& separator, int threads,
                           Scratch& scratch) {
  const Part& part = piece.part;
  const Side* side = separator.side;
  const Slices slices(part, threads);
  Share* shares = scratch.filled<Share>(slices.count() + 1, {});
  slices.for_each([&](int slice, Index begin, Index end) {
    Share share = {};
    for (Index v = begin; v < end; ++v) {
      for (const Side s : {left, right}) {
        share.vertex[s] += static_cast<Index>(side[v] == s);
        share.arc[s] += part.degree[v] & -static_cast<Index>(side[v] == s);
      }
    }
    shares[slice + 1] = share;
  });
  std::array<SideArrays, 2> out = {};
  std::array<Piece, 2> pieces;
  for (const Side s : {left, right}) {
    for (int slice = 0; slice < slices.count(); ++slice) {
      shares[slice + 1].vertex[s] += shares[slice].vertex[s];
      shares[slice + 1].arc[s] += shares[slice].arc[s];
    }
    const Index size = shares[slices.count()].vertex[s];
    out[s] = {scratch.take<Offset>(size), scratch.take<Index>(size), scratch.take<Index>(size),
              scratch.take<Index>(size), scratch.take<Index>(shares[slices.count()].arc[s])};
    pieces[s] = {
        {size, 0, separator.weight[s], out[s].start, out[s].degree, out[s].weight, out[s].adjacent},
        out[s].names};
  }

  Scratch inner(scratch.stacks());
  auto* number = inner.take<Index>(part.size);
  slices.for_each([&](int slice, Index begin, Index end) {
    std::array<Index, 3> next = shares[slice].vertex;
    for (Index v = begin; v < end; ++v) number[v] = next[side[v]]++;
  });
  for (const Index v : separator.vertices()) number[v] = none;
  std::array<std::atomic<Offset>, 2> arcs = {};
  slices.for_each([&](int slice, Index begin, Index end) {
    std::array<Offset, 3> next = shares[slice].arc;
    for (Index v = begin; v < end; ++v) {
      if (side[v] == between) continue;
      const SideArrays& to = out[side[v]];
      const Offset start = next[side[v]];
      Index degree = 0;
      for (const Index other : part.neighbours(v)) {
        const Index renamed = number[other];
        to.adjacent[start + degree] = renamed;
        degree += static_cast<Index>(renamed != none);
      }
      next[side[v]] = start + degree;
      to.start[number[v]] = start;
      to.degree[number[v]] = degree;
      to.weight[number[v]] = part.weight[v];
      to.names[number[v]] = piece.names[v];
    }
    for (const Side s : {left, right}) arcs[s] += next[s] - shares[slice].arc[s];
  });
  for (const Side s : {left, right}) pieces[s].part.arcs = arcs[s];
  return pieces;
}

void order_leaf(const Graph& whole, const Piece& piece, Stacks& stacks, Index* order) {
  Scratch scratch(stacks);
  for (const Index v : minimum_degree(with_halo(whole, piece, scratch), piece.part.size)) {
    *order++ = piece.names[v];
  }
}

}  // namespace sunder::dissection
