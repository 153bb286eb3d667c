/// The pieces that separators leave: splitting one further, and ordering one that is small.
#pragma once

#include <array>

#include "order/part.hpp"
#include "sparse/graph.hpp"

namespace sunder::dissection {

struct Piece {
  Part part;
  /// Each vertex's number in the whole graph, rising.
  const Index* names = nullptr;
};

Piece whole_piece(const Graph& graph, Scratch& scratch);

/// The two sides of a separator. Their vertices keep their order.
std::array<Piece, 2> split(const Piece& piece, const Separator& separator, int threads,
                           Scratch& scratch);

/// Writes the piece's vertices in the order of minimum degree. Their other neighbours in the whole
/// graph, which lie in separators, are its halo.
void order_leaf(const Graph& whole, const Piece& piece, Stacks& stacks, Index* order);

}  // namespace sunder::dissection
