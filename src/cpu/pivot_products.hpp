/// Subtracts the pivots that a front has taken, L·D·U, from what is left of it.
#pragma once

#include <algorithm>

#include "cpu/pivoted_numbers.hpp"
#include "cpu/tiling.hpp"

namespace sunder::cpu {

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

  /// The same for one column, from row `top` down. `values` has an element for every row.
  void subtract_from_column(int side, Range pivots, Index column, Index top, Scalar* values) const {
    Scalar* const weights = numbers_.scratch();
    for_each_block(pivots, front_.shape.width(), [&](Range block) {
      for (Index k = block.first; k < block.last; ++k) {
        const Combination<Scalar> terms = times_pivot(1 - side, column, k);
        Scalar weight = multiply(*terms.x, terms.a);
        if (terms.y != nullptr) weight += multiply(*terms.y, terms.b);
        weights[k - block.first] = conjugate_if(hermitian_, weight);
      }
      numbers_.kernels.one_column.subtract(front_.from(side, top, block.first),
                                           front_.shape.rows - top, block.size(), weights,
                                           values + top, 1);
    });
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
