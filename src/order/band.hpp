/// Band cutting: nested dissection of a banded matrix by halving its range of indices.
#pragma once

#include <vector>

#include "sparse/graph.hpp"

namespace sunder {

/// How far each row reaches from the diagonal, with the vertices taken in a given sequence.
class Profile {
 public:
  Profile(const Graph& graph, Order sequence);

  /// The entries between each row's first one and the diagonal. Eliminating in sequence fills no
  /// others.
  [[nodiscard]] Offset envelope() const { return envelope_; }
  /// The root mean square of the rows that cross a cut: the half-width of a full band that takes
  /// as many flops.
  [[nodiscard]] double width() const { return width_; }

  /// Halves the sequence `depth` times over, or until a part is no longer than its separator. Each
  /// separator follows its two parts, and each leaf is eliminated from one end to the other.
  [[nodiscard]] Order cut(int depth) const;

 private:
  class Cutter;

  Order sequence_;
  /// For each place in the sequence, the first place of a neighbour or itself.
  Buffer<Index> lowest_;
  /// For each place m, the rows from m on that have a neighbour before m.
  std::vector<Index> crossing_;
  Offset envelope_ = 0;
  double width_ = 0;
};

}  // namespace sunder
