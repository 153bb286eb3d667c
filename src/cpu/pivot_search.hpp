/// Chooses and takes the pivots of one front, by threshold tests on whole columns.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/meter.hpp"
#include "cpu/column_window.hpp"
#include "dense/pivot_rules.hpp"

namespace sunder::cpu {

template <class Scalar>
class PivotSearch {
  using Real = RealPart<Scalar>;

 public:
  PivotSearch(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, Index f,
              const PivotRules& rules)
      : plan_(plan),
        numbers_(numbers),
        rules_(rules),
        front_(numbers.fronts[f]),
        window_(plan, numbers, front_),
        products_(plan, numbers, front_),
        sides_(plan.sides),
        rows_(front_.shape.rows),
        signs_(rules.signs == nullptr ? nullptr : rules.signs + plan.fronts[f].first_pivot) {}

  /// Leaves the columns that failed behind the pivots, up to date. A root leaves none, and nor does
  /// a front that overflowed: its columns would fail in every ancestor.
  void run(const Meter& meter) {
    while (pass(meter)) {
    }
    if (front_.overflowed || front_.summed == rows_) {
      while (front_.delayed() > 0) take_zero();
    }
    window_.finish();
  }

 private:
  /// Tries each column once, and moves those that fail to the end. Returns whether another pass is
  /// worth its cost; in a root it is, for as long as anything changes.
  bool pass(const Meter& meter) {
    Index candidates = front_.summed;
    Index first_failure = none;
    while (front_.pivots < candidates) {
      meter.throw_if_stopped();
      if (window_.advance(candidates) && speculate()) continue;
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

  /// Returns whether it used up the window that has just begun. It does so only after a window that
  /// needed no search.
  bool speculate() {
    const bool calm = std::exchange(exchanges_, window_.exchanges()) == window_.exchanges();
    if (!calm || rows_ - front_.pivots < least_speculated_rows) return false;
    const WindowCopies<Scalar> copies = window_.release();
    front_.pivots = Speculation<Scalar>(plan_, numbers_, front_, rules_, signs_, copies).run();
    if (front_.pivots < copies.columns.last) exchanges_ = none;
    return true;
  }

  /// Returns whether the next column gave a pivot.
  bool try_next() {
    const Index k = front_.pivots;
    Scalar* const column = window_.column(0, k);
    const Real others = largest(column, k + 1, rows_);
    const Scalar pivot = diagonal_of(column[k], rules_.form);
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
    if (sides_ == 2) return try_row(column, partner);
    // No block with this column in it can keep L bounded otherwise.
    return size + magnitude(column[partner]) >= rules_.threshold * others &&
           try_partner(column, partner);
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
    const Scalar last = diagonal_of(second[partner], rules_.form);
    if (!is_finite(second_others) || !is_finite(last)) {
      front_.overflowed = true;
      return false;
    }
    const PivotBlock<Scalar> block(diagonal_of(column[k], rules_.form), column[partner], last,
                                   rules_.form);
    if (block.is_stable(outside_block(column), second_others, rules_)) {
      window_.exchange(k + 1, partner);
      take_two();
      return true;
    }
    if (!is_stable(magnitude(last), std::max(second_others, block.size()), rules_)) return false;
    window_.exchange(k, partner);
    take_one(last);
    return true;
  }

  void take_one(Scalar pivot) {
    const Index k = front_.pivots;
    const std::array columns = {window_.column(0, k), window_.column(sides_ - 1, k)};
    front_.set_pivot(k, pivot);
    for (int side = 0; side < sides_; ++side) {
      products_.divide(side, k, columns[side], nullptr, {k + 1, rows_});
    }
    ++front_.pivots;
  }

  void take_two() {
    const Index k = front_.pivots;
    const Scalar* const x = window_.column(0, k);
    const Scalar* const y = window_.column(0, k + 1);
    front_.set_pivots(k, diagonal_of(x[k], rules_.form), x[k + 1],
                      diagonal_of(y[k + 1], rules_.form));
    products_.divide(0, k, x, y, {k + 2, rows_});
    front_.pivots += 2;
  }

  void take_zero() {
    const Index k = front_.pivots++;
    front_.set_pivot(k, {});
    for (int side = 0; side < sides_; ++side) {
      std::fill_n(front_.at(side, k + 1, k), rows_ - k - 1, Scalar{});
    }
  }

  Real largest(const Scalar* values, Index first, Index last) const {
    return first < last ? numbers_.kernels.largest(values + first, last - first) : 0;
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

  const PivotedPlan& plan_;
  const PivotedNumbers<Scalar>& numbers_;
  const PivotRules& rules_;
  PivotedFront<Scalar>& front_;
  ColumnWindow<Scalar> window_;
  PivotProducts<Scalar> products_;
  int sides_;
  Index rows_;
  const std::int8_t* signs_;
  /// The count of exchanges when the last window began, or `none` after a speculation that failed.
  Index exchanges_ = 0;
};

}  // namespace sunder::cpu
