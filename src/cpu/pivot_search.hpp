/// Chooses and takes the pivots of one front, by threshold tests on whole columns.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "cpu/column_window.hpp"
#include "dense/pivot_rules.hpp"

namespace sunder::cpu {

template <class Scalar>
class PivotSearch {
  using Real = RealPart<Scalar>;

 public:
  PivotSearch(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, Index f,
              const PivotRules& rules)
      : kernels_(numbers.kernels),
        rules_(rules),
        front_(numbers.fronts[f]),
        window_(plan, numbers, front_),
        sides_(plan.sides),
        rows_(front_.shape.rows),
        signs_(rules.signs == nullptr ? nullptr : rules.signs + plan.fronts[f].first_pivot) {}

  /// Leaves the columns that failed behind the pivots, up to date. A root leaves none, and nor does
  /// a front that overflowed: its columns would fail in every ancestor.
  void run() {
    while (pass()) {
    }
    if (front_.overflowed || front_.summed == rows_) {
      while (front_.delayed() > 0) take_zero();
    }
    window_.finish();
  }

 private:
  /// Tries each column once, and moves those that fail to the end. Returns whether another pass is
  /// worth its cost; in a root it is, for as long as anything changes.
  bool pass() {
    Index candidates = front_.summed;
    Index first_failure = none;
    while (front_.pivots < candidates) {
      window_.advance(candidates);
      if (try_next()) continue;
      if (front_.overflowed) return false;
      if (first_failure == none) first_failure = front_.pivots;
      window_.exchange(front_.pivots, --candidates);
    }
    if (first_failure == none) return false;
    constexpr Offset retries_for_a_pivot = 32;
    const Index taken = front_.pivots - first_failure;
    return taken > 0 && (front_.summed == rows_ || front_.delayed() <= retries_for_a_pivot * taken);
  }

  /// Returns whether the next column gave a pivot.
  bool try_next() {
    const Index k = front_.pivots;
    Scalar* const column = window_.column(0, k);
    const Real others = largest(column, k + 1, rows_);
    const Scalar pivot = diagonal_of(column[k]);
    const Real size = magnitude(pivot);
    if (!is_finite(others) || !is_finite(size)) {
      front_.overflowed = true;
      return false;
    }
    if (rules_.static_pivot > 0) {
      const Scalar raised = raised_pivot(pivot, signs_ == nullptr ? 0 : signs_[k], rules_);
      if (raised != pivot) ++front_.perturbed;
      take_one(raised);
      return true;
    }
    if (is_stable(size, others, rules_)) {
      take_one(pivot);
      return true;
    }
    if (sides_ == 1 && std::max(size, others) <= rules_.zero_tolerance) {
      take_zero();
      return true;
    }
    const Index partner = place_of_largest(column, k + 1, front_.summed);
    if (partner == none) return false;
    return sides_ == 2 ? try_row(column, partner) : try_partner(column, partner);
  }

  /// LU: the largest fully summed row. It is tested against the border alone, so that no rounding
  /// of magnitudes can fail it in a root.
  bool try_row(const Scalar* column, Index row) {
    const Index k = front_.pivots;
    if (magnitude(column[k]) >= magnitude(column[row])) row = k;
    const Scalar pivot = column[row];
    if (!is_stable(magnitude(pivot), largest(column, front_.summed, rows_), rules_)) return false;
    window_.exchange_rows(k, row);
    take_one(pivot);
    return true;
  }

  /// The symmetric forms: a 2×2 pivot with the largest fully summed row, or that row's diagonal.
  bool try_partner(const Scalar* column, Index partner) {
    const Index k = front_.pivots;
    const Scalar* const second = window_.column(0, partner);
    const auto outside_block = [&](const Scalar* values) {
      const Real before = largest(values, k + 1, partner);
      const Real after = largest(values, partner + 1, rows_);
      return is_finite(after) ? std::max(before, after) : after;
    };
    const Real second_others = outside_block(second);
    const Scalar last = diagonal_of(second[partner]);
    if (!is_finite(second_others) || !is_finite(last)) {
      front_.overflowed = true;
      return false;
    }
    const PivotBlock<Scalar> block(diagonal_of(column[k]), column[partner], last, rules_.form);
    if (block.is_stable(outside_block(column), second_others, rules_)) {
      window_.exchange(k + 1, partner);
      take_two(block);
      return true;
    }
    if (!is_stable(magnitude(last), std::max(second_others, block.size()), rules_)) return false;
    window_.exchange(k, partner);
    take_one(last);
    return true;
  }

  void take_one(Scalar pivot) {
    const Index k = front_.pivots;
    const Scalar inverse = reciprocal(pivot);
    for (int side = 0; side < sides_; ++side) {
      const Scalar* const column = window_.column(side, k);
      Scalar* const factor = front_.at(side, k, k);
      factor[0] = 1;
      kernels_.combine({column + k + 1, inverse}, factor + 1, rows_ - k - 1);
    }
    record(pivot, {});
  }

  void take_two(const PivotBlock<Scalar>& block) {
    const Index k = front_.pivots;
    const Scalar* const x = window_.column(0, k);
    const Scalar* const y = window_.column(0, k + 1);
    Scalar inverse[2][2] = {{1, 0}, {0, 1}};
    for (auto& row : inverse) block.divide_row(row[0], row[1]);
    for (Index j = 0; j < 2; ++j) {
      kernels_.combine({x + k + 2, inverse[0][j], y + k + 2, inverse[1][j]},
                       front_.at(0, k + 2, k + j), rows_ - k - 2);
      *front_.at(0, k + j, k + j) = 1;
    }
    *front_.at(0, k + 1, k) = 0;
    record(diagonal_of(x[k]), x[k + 1]);
    record(diagonal_of(y[k + 1]), {});
  }

  void take_zero() {
    const Index k = front_.pivots;
    for (int side = 0; side < sides_; ++side) {
      Scalar* const factor = front_.at(side, k, k);
      factor[0] = 1;
      std::fill_n(factor + 1, rows_ - k - 1, Scalar{});
    }
    record({}, {});
  }

  void record(Scalar diagonal, Scalar below) {
    front_.diagonal[front_.pivots] = diagonal;
    front_.below[front_.pivots++] = below;
  }

  /// Rounding leaves a Hermitian diagonal an imaginary part.
  [[nodiscard]] Scalar diagonal_of(Scalar element) const {
    return rules_.form == Form::hermitian ? Scalar{real_part(element)} : element;
  }

  Real largest(const Scalar* values, Index first, Index last) const {
    return first < last ? kernels_.largest(values + first, last - first) : 0;
  }

  /// The first of the largest among finite values, or `none` if all are zero.
  Index place_of_largest(const Scalar* values, Index first, Index last) const {
    constexpr Index run = 32;
    Real most = 0;
    Range best;
    for (Index i = first; i < last; i += run) {
      const Range part{i, std::min(last, i + run)};
      const Real size = largest(values, part.first, part.last);
      if (size > most) std::tie(most, best) = std::pair(size, part);
    }
    Index place = none;
    Real best_square = 0;
    for (Index i = best.first; i < best.last; ++i) {
      const Scalar relative = values[i] / most;
      const Real square = real_part(multiply(relative, conjugate(relative)));
      if (square > best_square) std::tie(best_square, place) = std::pair(square, i);
    }
    return place;
  }

  const Kernels<Scalar>& kernels_;
  const PivotRules& rules_;
  PivotedFront<Scalar>& front_;
  ColumnWindow<Scalar> window_;
  int sides_;
  Index rows_;
  const std::int8_t* signs_;
};

}  // namespace sunder::cpu
