/// Numbers the pivots once every front is done, and collects D, its inverse and the summary.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/pivoted_numbers.hpp"

namespace sunder::cpu {

template <class Scalar>
void collect_pivots(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, Index f) {
  const PivotedFront<Scalar>& front = numbers.fronts[f];
  for (int side = 0; side < plan.sides; ++side) {
    Index* const order = numbers.pivot_order(side) + front.first_pivot;
    Index* const final_numbers = numbers.final_numbers(side);
    for (Index k = 0; k < front.pivots; ++k) {
      order[k] = front.rows[side][k];
      final_numbers[order[k]] = front.first_pivot + k;
    }
  }
  std::copy_n(front.diagonal, front.pivots, &numbers.diagonal[front.first_pivot]);
  std::copy_n(front.below, front.pivots, &numbers.below[front.first_pivot]);

  Scalar* const inverse = &numbers.inverse_diagonal[front.first_pivot];
  Scalar* const inverse_below = &numbers.inverse_below[front.first_pivot];
  for (Index k = 0; k < front.pivots; ++k) {
    const Scalar pivot = front.diagonal[k];
    inverse_below[k] = 0;
    if (front.below[k] == Scalar{}) {
      inverse[k] = pivot == Scalar{} ? pivot : reciprocal(pivot);
      continue;
    }
    const PivotBlock<Scalar> block(pivot, front.below[k], front.diagonal[k + 1], numbers.form);
    Scalar above = 0;
    inverse[k] = inverse[k + 1] = 1;
    block.divide_column(inverse[k], inverse_below[k]);
    block.divide_column(above, inverse[k + 1]);
    inverse_below[++k] = 0;
  }
}

template <class Scalar>
void renumber_rows(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, Index f) {
  const PivotedFront<Scalar>& front = numbers.fronts[f];
  for (int side = 0; side < plan.sides; ++side) {
    const Index* const final_numbers = numbers.final_numbers(side);
    Index* row = front.rows[side];
    for (Index i = 0; i < front.summed; ++i, ++row) *row = final_numbers[*row];
    for (const Index pivot : plan.tree().border(f)) *row++ = final_numbers[pivot];
  }
}

/// Real pivots that stand alone and are not extreme share their logarithms.
template <class Scalar>
PivotSummary summary_of_pivots(const PivotedNumbers<Scalar>& numbers, Index first, Index last) {
  constexpr double extreme = 0x1p300;
  const auto is_moderate = [](double size) { return size < extreme && size > 1 / extreme; };
  const Scalar* const below = numbers.below.data();
  PivotSummary sum;
  PivotSummary plain;
  double product = 1;
  for (Index k = first; k < last; ++k) {
    const double pivot = real_part(numbers.diagonal[k]);
    const double size = std::fabs(pivot);
    if (k > 0 && below[k - 1] != Scalar{}) continue;
    if (is_complex<Scalar> || below[k] != Scalar{} || !is_moderate(size)) {
      add_summary(sum, summary_of_pivot(numbers.diagonal.data(), below, k, numbers.form));
      continue;
    }
    plain.positive += pivot > 0;
    plain.negative += pivot < 0;
    plain.smallest = std::min(plain.smallest, size);
    plain.largest = std::max(plain.largest, size);
    product *= size;
    if (!is_moderate(product)) plain.logdet += std::log(std::exchange(product, 1));
  }
  plain.logdet += std::log(product);
  plain.sign_real = plain.negative % 2 == 0 ? 1 : -1;
  add_summary(sum, plain);
  return sum;
}

/// Pieces of a fixed length are summed apart and then in order, whatever the threads.
template <class Scalar>
void summarize_pivots(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers) {
  constexpr Index length = PivotedNumbers<Scalar>::pivots_in_a_summary;
  for_each(plan.factor_threads > 1, std::ssize(numbers.summaries), [&](Offset piece) {
    const auto first = static_cast<Index>(piece * length);
    numbers.summaries[piece] =
        summary_of_pivots(numbers, first, std::min(plan.tree().size(), first + length));
  });
  PivotSummary& summary = numbers.summary;
  for (const PivotSummary& part : numbers.summaries) add_summary(summary, part);
  const double length_of_sign = std::hypot(summary.sign_real, summary.sign_imaginary);
  summary.sign_real /= length_of_sign;
  summary.sign_imaginary /= length_of_sign;
}

/// Calls `body(tally, f)` on each front, with the tally of its run. One thread has one long run.
template <class Scalar, class Body>
void for_each_front(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, const Body& body) {
  const auto take_run = [&](Index first, Index last) {
    FrontTally& kept = numbers.tallies[first / FrontTally::fronts];
    FrontTally tally = kept;
    for (Index f = first; f < last; ++f) body(tally, f);
    kept = tally;
  };
  for_each_piece(plan.factor_threads > 1, 0, plan.tree().fronts(), FrontTally::fronts, take_run);
}

/// A delay moves a row and a column alike, so only the lone exchanges count in the parity.
template <class Scalar>
void put_in_final_order(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers) {
  std::ranges::fill(numbers.tallies, FrontTally{});
  for_each_front(plan, numbers, [&](FrontTally& tally, Index f) {
    const PivotedFront<Scalar>& front = numbers.fronts[f];
    tally.pivots += front.pivots;
    tally.delayed += front.delayed();
    tally.perturbed += front.perturbed;
    tally.overflowed |= front.overflowed;
    tally.odd ^= front.lone_exchanges % 2 != 0;
  });
  PivotSummary& summary = numbers.summary = {};
  Index next = 0;
  for (FrontTally& tally : numbers.tallies) {
    tally.next_pivot = next;
    next += tally.pivots;
    summary.delayed += tally.delayed;
    summary.perturbed += tally.perturbed;
    if (tally.overflowed) summary.not_finite = 1;
    if (tally.odd) summary.sign_real = -summary.sign_real;
  }
  for_each_front(plan, numbers, [&](FrontTally& tally, Index f) {
    numbers.fronts[f].first_pivot = tally.next_pivot;
    tally.next_pivot += numbers.fronts[f].pivots;
    collect_pivots(plan, numbers, f);
  });
  for_each_front(plan, numbers,
                 [&](FrontTally& /*tally*/, Index f) { renumber_rows(plan, numbers, f); });
  summarize_pivots(plan, numbers);
}

}  // namespace sunder::cpu
