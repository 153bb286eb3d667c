#include "cpu/pivoted_factorize.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <numeric>

#include "cpu/assemble.hpp"
#include "cpu/final_order.hpp"
#include "cpu/front_meter.hpp"
#include "cpu/pivot_search.hpp"
#include "cpu/small_front.hpp"
#include "cpu/traverse.hpp"

namespace sunder::cpu {
namespace {

/// One front: assemble its panels, take what pivots it can, and write the update.
template <class Scalar>
class PivotedFactorization {
 public:
  PivotedFactorization(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, Index f)
      : plan_(plan),
        numbers_(numbers),
        f_(f),
        planned_(plan.fronts[f]),
        front_(numbers.open_front(f, fully_summed())),
        tiling_(plan.factor_threads, front_.shape.rows, front_.shape.width()) {}

  void run(std::array<const Scalar*, 2> values, const PivotRules& rules, const Meter& meter) {
    if (planned_.open) return take_all_as_they_are();
    if (!try_as_small(values, rules)) {
      assemble(values);
      PivotSearch<Scalar>(plan_, numbers_, f_, rules).run(meter);
      write_update(meter);
    }
    for (int side = 0; side < plan_.sides; ++side) name_rows(side);
    meter.throw_if_stopped();
    meter.add(work_of(planned_));
  }

 private:
  [[nodiscard]] Index fully_summed() const {
    Index summed = planned_.pivots;
    for (const Index c : plan_.children(planned_)) summed += numbers_.fronts[c].delayed();
    return summed;
  }

  bool try_as_small(std::array<const Scalar*, 2> values, const PivotRules& rules) {
    if (front_.shape.rows > SmallFront<Scalar>::most_rows || front_.summed > planned_.pivots ||
        rules.static_pivot > 0) {
      return false;
    }
    for (const Index c : plan_.children(planned_)) numbers_.close_front(c);
    return SmallFront<Scalar>(plan_, numbers_, f_, rules).run(values);
  }

  void take_all_as_they_are() {
    front_.pivots = front_.summed;
    std::fill_n(front_.diagonal, front_.pivots, Scalar{1});
    std::fill_n(front_.below, front_.pivots, Scalar{});
    for (int side = 0; side < plan_.sides; ++side) {
      std::iota(front_.rows[side], front_.rows[side] + front_.summed, 0);
      name_rows(side);
    }
  }

  /// The delayed rows lie where the static maps see spare ones.
  void assemble(std::array<const Scalar*, 2> values) {
    Front enlarged = planned_;
    enlarged.panel = front_.shape;
    enlarged.border_row = front_.summed;
    for (int side = 0; side < plan_.sides; ++side) {
      const PanelSources<Scalar> sources{values[side], numbers_.updates(side), side == 0};
      tiling_.for_each_strip({0, planned_.pivots}, [&](Range columns) {
        assemble_panel(plan_, sources, enlarged, columns, front_.panels[side]);
      });
      std::iota(front_.rows[side], front_.rows[side] + front_.summed, 0);
    }
    Index first = planned_.pivots;
    for (const Index c : plan_.children(planned_)) {
      const Index last = first + numbers_.fronts[c].delayed();
      tiling_.for_each_strip({first, last}, [&](Range columns) {
        for (int side = 0; side < plan_.sides; ++side) take_delayed(side, c, first, columns);
      });
      numbers_.close_front(c);
      first = last;
    }
  }

  /// Copies some of the columns that a child delayed, which start at column `first` here. Nothing
  /// else adds to them. What they have in this front's own pivot rows lies across the diagonal.
  void take_delayed(int side, Index c, Index first, Range columns) {
    const PivotedFront<Scalar>& child = numbers_.fronts[c];
    const Index border = plan_.fronts[c].border;
    const Index* const positions = plan_.positions(plan_.fronts[c]);
    const Index across = count_below(positions, border, planned_.pivots);
    const bool hermitian = numbers_.form == Form::hermitian;
    clear_columns(front_.panels[side], front_.shape, columns);
    for (Index j = columns.first; j < columns.last; ++j) {
      const Index source = child.pivots + j - first;
      std::copy_n(child.at(side, source, source), child.summed - source, front_.at(side, j, j));
      const Scalar* const from = child.at(side, child.summed, source);
      for (Index i = 0; i < across; ++i) {
        *front_.at(1 - side, j, positions[i]) = conjugate_if(hermitian, from[i]);
      }
      scatter_add(from + across, positions + across, border - across, front_.panels[side],
                  front_.shape.at(front_.summed - planned_.pivots, j));
    }
  }

  /// Turns the exchanges into the names of this front's rows and the positions of its children's.
  void name_rows(int side) {
    Index* const rows = front_.rows[side];
    Index* const moved_to = front_.positions[side];
    for (Index i = 0; i < front_.summed; ++i) moved_to[rows[i]] = i;
    const Index own = planned_.pivots;
    for (Index i = 0; i < own; ++i) rows[moved_to[i]] = planned_.first_pivot + i;
    Index next = own;
    for (const Index c : plan_.children(planned_)) {
      const PivotedFront<Scalar>& child = numbers_.fronts[c];
      for (Index i = child.pivots; i < child.summed; ++i) {
        child.positions[side][i] = moved_to[next];
        rows[moved_to[next++]] = child.rows[side][i];
      }
      const Index* const planned = plan_.positions(plan_.fronts[c]);
      Index* const positions = child.positions[side] + child.summed;
      const Index border = plan_.fronts[c].border;
      const Index shift = front_.summed - own;
      Index i = 0;
      for (; i < border && planned[i] < own; ++i) positions[i] = moved_to[planned[i]];
      for (; i < border; ++i) positions[i] = planned[i] + shift;
    }
  }

  /// update = −L·D·U + children, each tile written by one thread.
  void write_update(const Meter& meter) {
    const PivotProducts<Scalar> products(plan_, numbers_, front_);
    const Trapezoid update = planned_.update;
    const Index top = front_.summed;
    tiling_.for_each_update_tile(planned_.border, [&](Range rows, Range columns) {
      if (meter.stopped()) return;
      for (int side = 0; side < plan_.sides; ++side) {
        const Block<Scalar> tile{numbers_.updates(side) + update.at(rows.first, columns.first),
                                 update.leading(columns.first)};
        for (Index j = 0; front_.pivots == 0 && j < columns.size(); ++j) {
          std::fill_n(&tile(0, j), rows.size(), Scalar{});
        }
        products.subtract(side, {0, front_.pivots},
                          {.target = tile,
                           .rows = {top + rows.first, top + rows.last},
                           .columns = {top + columns.first, top + columns.last},
                           .overwrite = true});
        assemble_update(plan_, numbers_.updates(side), planned_, rows, columns);
      }
    });
  }

  const PivotedPlan& plan_;
  PivotedNumbers<Scalar>& numbers_;
  Index f_;
  const Front& planned_;
  PivotedFront<Scalar>& front_;
  Tiling tiling_;
};

/// An exception is held back from oneTBB, which would cut short the loops of other fronts.
template <class Scalar>
void factor_fronts(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers,
                   std::array<const Scalar*, 2> values, const PivotRules& rules,
                   const Meter& meter) {
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  visit_upward(plan.schedule, plan.factor_threads > 1, numbers.arrivals, [&](Index f) {
    if (failed) return;
    try {
      PivotedFactorization<Scalar>(plan, numbers, f).run(values, rules, meter);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

template <class Scalar>
void factorize(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, const Scalar* lower,
               const Scalar* upper, PivotRules rules) {
  if (rules.form != Form::general) {
    rules.threshold = std::min(rules.threshold, most_symmetric_threshold);
  }
  numbers.form = rules.form;
  numbers.complete = false;
  const Meter meter = meter_for(plan.fronts);
  plan.workers.run(plan.factor_threads > 1, [&] {
    factor_fronts(plan, numbers, {lower, upper}, rules, meter);
    put_in_final_order(plan, numbers);
  });
  numbers.settle();
  numbers.complete = true;
}

#define SUNDER_INSTANTIATE(Scalar)                                                    \
  template void factorize(const PivotedPlan&, PivotedNumbers<Scalar>&, const Scalar*, \
                          const Scalar*, PivotRules);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
