/// One front's share of a forward or a backward substitution on a slab.
///
/// Forward, a front hands its parent the sum that is still to be taken from its border rows, as it
/// does its update in the factorization. So no two threads write one row, and the order of every
/// sum is fixed. Backward, a front gathers its border rows, which its ancestors have solved.
#pragma once

#include <algorithm>

#include "cpu/numbers.hpp"
#include "cpu/slab.hpp"

namespace sunder::cpu {

template <class Scalar>
class Substitution {
 public:
  /// `borders` has room for `plan.border_rows.total` rows of the slab.
  Substitution(const Plan& plan, const Numbers<Scalar>& numbers, Slab<Scalar> slab, Scalar* borders,
               bool parallel)
      : plan_(plan),
        numbers_(numbers),
        kernels_(slab.width == 1 ? numbers.kernels.one_column : numbers.kernels.many_columns),
        slab_(slab),
        borders_(borders),
        width_(slab.width),
        parallel_(parallel) {}

  void forward(Index f) const {
    const Front& front = plan_.fronts[f];
    Scalar* const x = slab_.row(front.first_pivot);
    Scalar* const border = border_of(f);
    if (f + 1 < plan_.tree().fronts()) prefetch(plan_.fronts[f + 1]);
    std::fill_n(border, Offset{front.border} * width_, Scalar{});
    for (const Index c : plan_.children(front)) {
      const Front& child = plan_.fronts[c];
      const Index* const positions = plan_.positions(child);
      const Index split = count_below(positions, child.border, front.pivots);
      kernels_.add_rows(border_of(c), split, positions, 0, x, width_);
      kernels_.add_rows(row(border_of(c), split), child.border - split, positions + split,
                        front.pivots, border, width_);
    }
    for (Index j = 0; j < front.pivots; j += front.panel.width()) {
      const Index size = std::min(front.panel.width(), front.pivots - j);
      kernels_.solve_lower(numbers_.panel(front, j, j), size, row(x, j), width_);
      const auto subtract = [&](Index panel_row, Index rows, Scalar* y) {
        for_each_piece(shares(rows, size), 0, rows, rows_per_task, [&](Index first, Index last) {
          kernels_.subtract(numbers_.panel(front, panel_row + first, j), last - first, size,
                            row(x, j), row(y, first), width_);
        });
      };
      subtract(j + size, front.pivots - j - size, row(x, j + size));
      subtract(front.border_row, front.border, border);
    }
  }

  void backward(Index f) const {
    const Front& front = plan_.fronts[f];
    Scalar* const x = slab_.row(front.first_pivot);
    Scalar* const border = border_of(f);
    if (f > 0) prefetch(plan_.fronts[f - 1]);
    kernels_.gather_rows(slab_.data, front.border,
                         plan_.tree().border_list.data() + front.border_start, border, width_);
    const Index last_block = (front.pivots - 1) >> front.panel.shift << front.panel.shift;
    for (Index j = last_block; j >= 0; j -= front.panel.width()) {
      const Index size = std::min(front.panel.width(), front.pivots - j);
      const Index later = front.pivots - j - size;
      const auto subtract = [&](Index first, Index last) {
        if (front.border > 0) {
          kernels_.subtract_adjoint(numbers_.panel(front, front.border_row, first), front.border,
                                    last - first, border, row(x, first), width_);
        }
        if (later > 0) {
          kernels_.subtract_adjoint(numbers_.panel(front, j + size, first), later, last - first,
                                    row(x, j + size), row(x, first), width_);
        }
      };
      for_each_piece(shares(later + front.border, size), j, j + size, columns_per_task, subtract);
      kernels_.solve_adjoint(numbers_.panel(front, j, j), size, row(x, j), width_);
    }
  }

 private:
  static constexpr Index rows_per_task = 16 * cut_alignment;
  static constexpr Index columns_per_task = 2 * cut_alignment;

  /// A small panel is read as many short runs, which the processor does not foresee.
  /// Inlined, because a compiler may drop a call that only prefetches.
  SUNDER_INLINE void prefetch(const Front& front) const {
    constexpr Offset most_bytes = 32 << 10;
    const Offset elements =
        std::min<Offset>(front.panel.elements(front.pivots), most_bytes / sizeof(Scalar));
    for (Offset k = 0; k < elements; k += cache_line / sizeof(Scalar)) {
      __builtin_prefetch(&numbers_.panels[front.panel.start + k], 0, 2);
    }
  }

  /// Whether a part of the panel is worth more than one thread.
  [[nodiscard]] bool shares(Offset rows, Offset columns) const {
    constexpr Offset least_shared_work = 1 << 19;
    constexpr Index columns_as_slow_as_reading = 8;
    return parallel_ &&
           rows * columns * std::max(width_, columns_as_slow_as_reading) >= least_shared_work;
  }
  Scalar* row(Scalar* first, Offset index) const { return first + index * width_; }
  [[nodiscard]] Scalar* border_of(Index f) const {
    return row(borders_, plan_.border_rows.start[f]);
  }

  const Plan& plan_;
  const Numbers<Scalar>& numbers_;
  const SweepKernels<Scalar>& kernels_;
  Slab<Scalar> slab_;
  Scalar* borders_;
  Index width_;
  bool parallel_;
};

}  // namespace sunder::cpu
