/// Trees of fronts that are exactly as asked for, and matrices that fill them.
#pragma once

#include <memory>
#include <vector>

#include "dense/pivot_rules.hpp"
#include "plan/structure.hpp"
#include "support/matrices.hpp"

namespace sunder::test {

/// From the roots down. Siblings are ragged: every other one has a pivot more and a border row
/// less. A border holds the first and the last row of the parent, and others at random. Every entry
/// of a front is in the `EntryMap`, and the order of the analysis is the natural one.
std::shared_ptr<const Structure> structure_of(const std::vector<Level>& levels);

/// Calls `visit(row, column)` on the entries of the `EntryMap`, in order.
template <class Visit>
void for_each_entry(const Structure& structure, const Visit& visit) {
  const FrontTree& tree = structure.tree;
  for (Index f = 0; f < tree.fronts(); ++f) {
    for (Index j = tree.first_pivot[f]; j < tree.first_pivot[f + 1]; ++j) {
      for (Index i = j; i < tree.first_pivot[f + 1]; ++i) visit(i, j);
      for (const Index i : tree.border(f)) visit(i, j);
    }
  }
}

/// Which entries are large: (v, `partner[v]`), and that may be the diagonal.
struct Pairing {
  explicit Pairing(const Structure& structure);

  void pair(Index a, Index b);
  /// Pairs up to `count` pivots of each front that has no child with the last free rows of its
  /// border, so that they must be delayed.
  void pair_leaves_with_borders(Index count);
  /// The delays that this forces.
  [[nodiscard]] Offset delays() const;

  const FrontTree& tree;
  std::vector<Index> partner;
};

class Problem {
 public:
  /// The zero matrix.
  Problem(std::shared_ptr<const Structure> analyzed, Field of_field, Form of_form);

  /// Sets an entry, and for the symmetric forms its mirror.
  void set(Index row, Index column, Complex value);
  /// Every entry has parts in [−1, 1).
  void fill_at_random(unsigned seed = 1);
  /// Entries of magnitude 1 to 2 where the pairing says, a zero diagonal under the pairs, and
  /// elsewhere noise too small to be a pivot at `planted_threshold` or to move an eigenvalue past
  /// 0. Returns how many eigenvalues are negative, if the matrix is Hermitian.
  Offset plant(const Pairing& pairing, unsigned seed = 1);
  void clear_row_and_column(Index v);

  [[nodiscard]] bool is_hermitian() const {
    return form == Form::hermitian || (form == Form::symmetric && !field.complex);
  }

  std::shared_ptr<const Structure> structure;
  Field field;
  Form form;
  Index n;
  Dense m;
};

inline constexpr double planted_threshold = 0.25;

}  // namespace sunder::test
