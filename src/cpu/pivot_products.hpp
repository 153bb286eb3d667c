/// The arithmetic of the pivots of a front: their columns of L and Uᵀ, and subtracting L·D·U from
/// what is left.
#pragma once

#include <algorithm>

#include "cpu/pivoted_numbers.hpp"
#include "cpu/tiling.hpp"

namespace sunder::cpu {

/// Rounding leaves a Hermitian diagonal an imaginary part.
template <class Scalar>
Scalar diagonal_of(Scalar element, Form form) {
  return form == Form::hermitian ? Scalar{real_part(element)} : element;
}

/// On side 0 a product is L·(UᵀD)ᵀ, and on side 1 it is Uᵀ·(LD)ᵀ. A range of pivots must not end
/// inside a 2×2 block, since half of one is not symmetric.
template <class Scalar>
class PivotProducts {
 public:
  PivotProducts(const PivotedPlan& plan, const PivotedNumbers<Scalar>& numbers,
                const PivotedFront<Scalar>& front)
      : plan_(plan),
        numbers_(numbers),
        front_(front),
        hermitian_(numbers.form == Form::hermitian) {}

  /// `target` holds these rows and columns of the front, at most a block column's worth. If they
  /// start together, only the lower part counts unless `whole`.
  struct Tile {
    Block<Scalar> target;
    Range rows;
    Range columns;
    bool whole = false;
    /// It holds nothing yet, and counts as zero.
    bool overwrite = false;
  };

  void subtract(int side, Range pivots, const Tile& tile) const {
    Scalar* const scratch = numbers_.scratch();
    const Block<Scalar> right{scratch + plan_.kernel_scratch,
                              plan_.window_leading(tile.columns.size())};
    for_each_block(pivots, front_.shape.width(), [&](Range block) {
      for (Index k = block.first; k < block.last; ++k) {
        numbers_.kernels.combine(times_pivot(1 - side, tile.columns.first, k),
                                 &right(0, k - block.first), tile.columns.size());
      }
      numbers_.kernels.subtract_product(
          {.c = tile.target,
           .a = front_.from(side, tile.rows.first, block.first),
           .b = right,
           .rows = tile.rows.size(),
           .columns = tile.columns.size(),
           .depth = block.size(),
           .lower = !tile.whole && tile.rows.first == tile.columns.first,
           .overwrite = tile.overwrite && block.first == pivots.first},
          scratch);
    });
  }

  /// The same for some rows of one column. `values` is indexed by position.
  void subtract_from_column(int side, Range pivots, Index column, Range rows,
                            Scalar* values) const {
    Scalar* const weights = numbers_.scratch();
    for_each_block(pivots, front_.shape.width(), [&](Range block) {
      for (Index k = block.first; k < block.last; ++k) {
        const Combination<Scalar> terms = times_pivot(1 - side, column, k);
        Scalar weight = multiply(*terms.x, terms.a);
        if (terms.y != nullptr) weight += multiply(*terms.y, terms.b);
        weights[k - block.first] = conjugate_if(hermitian_, weight);
      }
      numbers_.kernels.one_column.subtract(front_.from(side, rows.first, block.first), rows.size(),
                                           block.size(), weights, values + rows.first, 1);
    });
  }

  /// Writes some rows of the factor's columns for the pivot that is set at k: column x, and y too
  /// for a 2×2 block, divided by it. Both are indexed by position.
  void divide(int side, Index k, const Scalar* x, const Scalar* y, Range rows) const {
    if (y == nullptr) {
      numbers_.kernels.combine({x + rows.first, reciprocal(front_.diagonal[k])},
                               front_.at(side, rows.first, k), rows.size());
      return;
    }
    const PivotBlock<Scalar> block(front_.diagonal[k], front_.below[k], front_.diagonal[k + 1],
                                   numbers_.form);
    Scalar inverse[2][2] = {{1, 0}, {0, 1}};
    for (auto& row : inverse) block.divide_row(row[0], row[1]);
    for (Index j = 0; j < 2; ++j) {
      numbers_.kernels.combine({x + rows.first, inverse[0][j], y + rows.first, inverse[1][j]},
                               front_.at(side, rows.first, k + j), rows.size());
    }
  }

 private:
  /// Column k of a side times D, from `row` down. The product kernel conjugates its right operand,
  /// which this undoes unless the form is Hermitian.
  [[nodiscard]] SUNDER_INLINE Combination<Scalar> times_pivot(int side, Index row, Index k) const {
    Combination<Scalar> terms{
        .x = front_.at(side, row, k), .a = front_.diagonal[k], .conjugated = !hermitian_};
    if (front_.below[k] != Scalar{}) {
      terms.y = front_.at(side, row, k + 1);
      terms.b = front_.below[k];
    } else if (k > 0 && front_.below[k - 1] != Scalar{}) {
      terms.y = front_.at(side, row, k - 1);
      terms.b = conjugate_if(hermitian_, front_.below[k - 1]);
    }
    return terms;
  }

  const PivotedPlan& plan_;
  const PivotedNumbers<Scalar>& numbers_;
  const PivotedFront<Scalar>& front_;
  bool hermitian_;
};

}  // namespace sunder::cpu
