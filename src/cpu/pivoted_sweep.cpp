#include "cpu/pivoted_sweep.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <vector>

#include "cpu/division.hpp"
#include "cpu/substitute.hpp"
#include "cpu/traverse.hpp"

namespace sunder::cpu {
namespace {

/// One side of the factor. To a sweep, the rows that a front delayed are part of its border.
template <class Scalar>
struct Side {
  const PivotedFront<Scalar>* fronts;
  int side;

  SUNDER_INLINE SweptFront<Scalar> operator()(Index f) const {
    const PivotedFront<Scalar>& front = fronts[f];
    return {.arena = front.panels[side],
            .panel = front.shape,
            .first_pivot = front.first_pivot,
            .pivots = front.pivots,
            .border = front.shape.rows - front.pivots,
            .border_row = front.pivots,
            .rows = front.rows[side] + front.pivots,
            .positions = front.positions[side] + front.pivots};
  }
};

/// Takes slabs through the sweep one after another: in a workspace of its own, or in place if the
/// array is one slab as it stands. The backward kernels solve with an adjoint, so for a transpose
/// the slab is conjugated before them and after.
template <class Scalar>
class PivotedSlabStream {
 public:
  PivotedSlabStream(const PivotedPlan& plan, const PivotedNumbers<Scalar>& numbers,
                    const PivotedSweep<Scalar>& sweep, const Division& division)
      : plan_(plan),
        numbers_(numbers),
        sweep_(sweep),
        parallel_(division.by_tree),
        conjugated_(is_complex<Scalar> && sweep.upper && numbers.form != Form::hermitian),
        width_(slab_width(division.columns, numbers.kernels.lanes)),
        in_place_(sweep.columns == width_ && sweep.x.row_stride == width_ &&
                  (width_ == 1 || sweep.x.column_stride == 1) && division.slabs == 1),
        workspace_(((in_place_ ? 0 : plan.tree().size()) + numbers.border_rows.total) * width_ *
                   plan.scalar_bytes),
        arrivals_(parallel_ && sweep.lower ? plan.schedule.tasks.size() : 0) {}

  void run(Offset first_column, Index columns) {
    const Slab<Scalar> slab{
        in_place_ ? sweep_.x.data : workspace_.data<Scalar>() + numbers_.border_rows.total * width_,
        columns, slab_width(columns, numbers_.kernels.lanes)};
    const Strided<Scalar> x = sweep_.x.from_column(first_column);
    const Index* const order = plan_.identity.data();
    if (!in_place_) {
      for_rows([&](Index first, Index last) {
        load_rows<Scalar>(slab, {x.data, x.row_stride, x.column_stride}, order, first, last, false);
      });
    }
    if (sweep_.lower) {
      const auto fronts = substitution(slab, sweep_.transposed ? 1 : 0);
      visit_upward(plan_.schedule, parallel_, arrivals_, [&](Index f) { fronts.forward(f); });
    }
    if (sweep_.upper) {
      const auto fronts = substitution(slab, sweep_.transposed ? 0 : 1);
      visit_downward(plan_.schedule, parallel_, [&](Index f) {
        const PivotedFront<Scalar>& front = numbers_.fronts[f];
        const Index last = front.first_pivot + front.pivots;
        if (sweep_.diagonal) divide(slab, front.first_pivot, last);
        if (conjugated_) {
          std::transform(slab.row(front.first_pivot), slab.row(last), slab.row(front.first_pivot),
                         [](Scalar value) { return conjugate(value); });
        }
        fronts.backward(f);
      });
    } else if (sweep_.diagonal) {
      for_rows([&](Index first, Index last) { divide(slab, first, last); });
    }
    if (in_place_ && !conjugated_) return;
    for_rows(
        [&](Index first, Index last) { store_rows(slab, x, order, first, last, conjugated_); });
  }

 private:
  template <class Body>
  void for_rows(const Body& body) const {
    for_each_piece(parallel_, 0, plan_.tree().size(), slab_rows_per_task, body);
  }

  [[nodiscard]] Substitution<Scalar, Side<Scalar>> substitution(Slab<Scalar> slab, int side) const {
    return {plan_,
            numbers_.kernels,
            {numbers_.fronts.data(), side},
            numbers_.border_rows,
            slab,
            workspace_.data<Scalar>(),
            parallel_};
  }

  /// Solves with the blocks of D that start in these rows.
  void divide(Slab<Scalar> slab, Index first, Index last) const {
    const Scalar* const below = numbers_.below.data();
    if (first > 0 && below[first - 1] != Scalar{}) ++first;
    for (Index k = first; k < last; ++k) {
      Scalar* const x = slab.row(k);
      const Scalar inverse = numbers_.inverse_diagonal[k];
      if (below[k] != Scalar{}) {
        const Scalar left = numbers_.inverse_below[k];
        const Scalar right = conjugate_if(numbers_.form == Form::hermitian, left);
        const Scalar second = numbers_.inverse_diagonal[++k];
        Scalar* const y = slab.row(k);
        for (Index j = 0; j < slab.width; ++j) {
          const Scalar top = multiply(inverse, x[j]) + multiply(right, y[j]);
          y[j] = multiply(left, x[j]) + multiply(second, y[j]);
          x[j] = top;
        }
      } else if (inverse == Scalar{}) {
        std::fill_n(x, slab.width, Scalar{});
      } else if (slab.width == 1) {
        *x = multiply(inverse, *x);
      } else {
        for (Index j = 0; j < slab.width; ++j) x[j] = multiply(inverse, x[j]);
      }
    }
  }

  const PivotedPlan& plan_;
  const PivotedNumbers<Scalar>& numbers_;
  const PivotedSweep<Scalar>& sweep_;
  bool parallel_;
  bool conjugated_;
  Index width_;
  bool in_place_;
  Workspace workspace_;
  std::vector<std::atomic<Index>> arrivals_;
};

}  // namespace

template <class Scalar>
void run_sweep(const PivotedPlan& plan, const PivotedNumbers<Scalar>& numbers,
               const PivotedSweep<Scalar>& sweep) {
  const Index n = plan.tree().size();
  if (sweep.columns == 0 || n == 0) return;
  if (!numbers.complete) {
    for (Offset j = 0; j < sweep.columns; ++j) {
      for (Index i = 0; i < n; ++i) {
        sweep.x(i, j) = std::numeric_limits<RealPart<Scalar>>::quiet_NaN();
      }
    }
    return;
  }
  const Division division = divide(plan, numbers.border_rows.total, sweep.columns);
  SlabQueue queue(division, sweep.columns);
  const auto run_stream = [&](Offset /*stream*/) {
    if (queue.empty()) return;
    PivotedSlabStream<Scalar> stream(plan, numbers, sweep, division);
    queue.drain([&](Offset first, Index columns) { stream.run(first, columns); });
  };
  const bool parallel = division.parallel();
  plan.workers.run(parallel, [&] { for_each(parallel, division.streams, run_stream); });
}

#define SUNDER_INSTANTIATE(Scalar)                                           \
  template void run_sweep(const PivotedPlan&, const PivotedNumbers<Scalar>&, \
                          const PivotedSweep<Scalar>&);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
