/// Takes a window of pivots in a tall front before their columns have been tested, so that all the
/// threads can work on the rows below. Nothing is exchanged: a pivot is a diagonal element, or a
/// 2×2 block of neighbours. The columns from the first that fails are put back as they were.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "cpu/pivot_products.hpp"

namespace sunder::cpu {

/// Columns of a front from the next pivot on, as copies that are up to date and indexed by
/// position.
template <class Scalar>
struct WindowCopies {
  Range columns;
  std::array<Block<Scalar>, 2> sides;
  /// As much room again.
  std::array<Block<Scalar>, 2> spare;
};

template <class Scalar>
class Speculation {
  using Real = RealPart<Scalar>;

 public:
  /// `signs` are those of the front's own pivots, or null. The copies are spoiled.
  Speculation(const PivotedPlan& plan, const PivotedNumbers<Scalar>& numbers,
              const PivotedFront<Scalar>& front, const PivotRules& rules, const std::int8_t* signs,
              const WindowCopies<Scalar>& copies)
      : kernels_(numbers.kernels),
        front_(front),
        rules_(rules),
        signs_(signs),
        copies_(copies),
        products_(plan, numbers, front),
        tiling_(plan.factor_threads, front.shape.rows, front.shape.width()),
        sides_(plan.sides),
        window_(copies.columns) {}

  /// Returns the position after the last pivot that passed.
  Index run() {
    keep(window_, window_, Direction::save);
    const Index end = factor_diagonal_block();
    const Range below{window_.last, front_.shape.rows};
    std::atomic<Index> passed = end;
    tiling_.for_each_band(below, [&](Range rows) {
      keep(rows, {window_.first, end}, Direction::save);
      const Index good = solve_rows(rows, end);
      Index known = passed;
      while (good < known && !passed.compare_exchange_weak(known, good)) {
      }
    });
    keep(window_, {passed, window_.last}, Direction::restore);
    keep(below, {passed, end}, Direction::restore);
    return passed;
  }

 private:
  enum class Direction { save, restore };

  void keep(Range rows, Range columns, Direction direction) const {
    for (int side = 0; side < sides_; ++side) {
      for (Index j = columns.first; j < columns.last; ++j) {
        Scalar* from = front_.at(side, rows.first, j);
        Scalar* to = &copies_.spare[side](rows.first, j - window_.first);
        if (direction == Direction::restore) std::swap(from, to);
        std::copy_n(from, rows.size(), to);
      }
    }
  }

  /// Some rows of column j, after the window's pivots before k.
  const Scalar* updated(int side, Index j, Index k, Range rows) const {
    Scalar* const values = &copies_.sides[side](0, j - window_.first);
    products_.subtract_from_column(side, {window_.first, k}, j, rows, values);
    return values;
  }

  /// Goes as far as the window's own rows pass the tests, and returns that position.
  [[nodiscard]] Index factor_diagonal_block() const {
    const Index last = window_.last;
    Index k = window_.first;
    for (; k < last; k += front_.pivot_size(k)) {
      const Scalar* const x = updated(0, k, k, {k, last});
      const Scalar* y = nullptr;
      const Scalar pivot = diagonal_of(x[k], rules_.form);
      if (passes(pivot, k, largest(x, {k + 1, last}))) {
        front_.set_pivot(k, pivot);
      } else {
        if (sides_ == 2 || rules_.static_pivot > 0 || k + 1 == last) break;
        y = updated(0, k + 1, k, {k, last});
        const Scalar second = diagonal_of(y[k + 1], rules_.form);
        const Range rest{k + 2, last};
        if (!PivotBlock<Scalar>(pivot, x[k + 1], second, rules_.form)
                 .is_stable(largest(x, rest), largest(y, rest), rules_)) {
          break;
        }
        front_.set_pivots(k, pivot, x[k + 1], second);
      }
      const Range rows{k + front_.pivot_size(k), last};
      products_.divide(0, k, x, y, rows);
      if (sides_ == 2) products_.divide(1, k, updated(1, k, k, rows), nullptr, rows);
    }
    return k;
  }

  /// Returns the first pivot that fails in these rows, or `end`.
  [[nodiscard]] Index solve_rows(Range rows, Index end) const {
    const double threshold = rules_.static_pivot > 0 ? 0 : rules_.threshold;
    for (Index k = window_.first; k < end; k += front_.pivot_size(k)) {
      const Index size = front_.pivot_size(k);
      for (int side = 0; side < sides_; ++side) {
        products_.divide(side, k, updated(side, k, k, rows),
                         size == 2 ? updated(side, k + 1, k, rows) : nullptr, rows);
      }
      for (Index j = k; j < k + size; ++j) {
        const Real most = kernels_.largest(front_.at(0, rows.first, j), rows.size());
        if (!(most * threshold <= 1)) return k;
      }
    }
    return end;
  }

  /// A static pivot that has to be raised is left to the search, which counts it.
  [[nodiscard]] bool passes(Scalar pivot, Index k, Real others) const {
    if (!is_finite(pivot) || !is_finite(others)) return false;
    if (rules_.static_pivot <= 0) return is_stable(magnitude(pivot), others, rules_);
    return raised_pivot(pivot, signs_ == nullptr ? 0 : signs_[k], rules_) == pivot;
  }

  Real largest(const Scalar* values, Range rows) const {
    return kernels_.largest(values + rows.first, rows.size());
  }

  const Kernels<Scalar>& kernels_;
  const PivotedFront<Scalar>& front_;
  const PivotRules& rules_;
  const std::int8_t* signs_;
  WindowCopies<Scalar> copies_;
  PivotProducts<Scalar> products_;
  Tiling tiling_;
  int sides_;
  Range window_;
};

}  // namespace sunder::cpu
