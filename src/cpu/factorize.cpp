#include "cpu/factorize.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/assemble.hpp"
#include "cpu/cholesky.hpp"
#include "cpu/front_meter.hpp"
#include "cpu/traverse.hpp"
#include "plan/gather.hpp"

namespace sunder::cpu {
namespace {

/// One front: assemble the panel, factor it, and write the update. A large front is cut into tiles
/// for the threads; the kernels give the same bits wherever the cuts fall.
template <class Scalar>
class FrontFactorization {
 public:
  FrontFactorization(const Plan& plan, Numbers<Scalar>& numbers, const Front& front)
      : plan_(plan),
        numbers_(numbers),
        front_(front),
        rows_(front.pivots + front.border),
        width_(front.panel.width()),
        tiling_(plan.factor_threads, rows_, width_) {}

  /// Returns the number of the first pivot that failed, or `none`.
  Index run(const Meter& meter) {
    assemble();
    factor_diagonal(0);
    for (Index column = 0; column < front_.pivots && failed_ == none; column += width_) {
      if (meter.stopped()) return none;
      solve_below(column);
      update_panel(column);
    }
    if (failed_ == none) write_update(meter);
    meter.add(work_of(front_));
    return failed_;
  }

 private:
  [[nodiscard]] Scalar* scratch() const {
    const int slot = plan_.factor_threads > 1 ? Workers::slot() : 0;
    return numbers_.scratch.data() + slot * plan_.scratch_elements;
  }
  [[nodiscard]] Index block_size(Index column) const {
    return std::min(width_, front_.pivots - column);
  }

  void assemble() {
    const PanelSources<Scalar> sources{numbers_.values.data(), numbers_.updates.data()};
    tiling_.for_each_strip({0, front_.pivots}, [&](Range columns) {
      assemble_panel(plan_, sources, front_, columns, numbers_.panels.data());
    });
  }

  void factor_diagonal(Index column) {
    const Index first_pivot = front_.first_pivot + column;
    const Index good = cholesky_block(numbers_.kernels, numbers_.panel(front_, column, column),
                                      block_size(column), &numbers_.pivots[first_pivot], scratch());
    if (good < block_size(column)) failed_ = first_pivot + good;
  }

  void solve_below(Index column) {
    const Index size = block_size(column);
    tiling_.for_each_band({column + size, rows_}, [&](Range band) {
      for_each_panel_part(front_, band, [&](Range rows, Index shift) {
        numbers_.kernels.solve_rows(numbers_.panel(front_, column, column), size,
                                    numbers_.panel(front_, rows.first + shift, column), rows.size(),
                                    scratch());
      });
    });
  }

  /// Applies a finished block column to the later ones. The thread that has the next diagonal block
  /// factors it while the others go on.
  void update_panel(Index column) {
    const Index next = column + width_;
    if (next >= front_.pivots) return;
    tiling_.for_each_panel_tile({next, front_.pivots}, [&](Range tile, Range columns) {
      for_each_panel_part(front_, tile, [&](Range rows, Index shift) {
        numbers_.kernels.subtract_product(
            {.c = numbers_.panel(front_, rows.first + shift, columns.first),
             .a = numbers_.panel(front_, rows.first + shift, column),
             .b = numbers_.panel(front_, columns.first, column),
             .rows = rows.size(),
             .columns = columns.size(),
             .depth = width_,
             .lower = rows.first == columns.first},
            scratch());
      });
      if (tile.first == next) factor_diagonal(next);
    });
  }

  /// update = −L·Lᴴ + children, each tile written by one thread and never zeroed.
  void write_update(const Meter& meter) {
    const Index top = front_.border_row;
    tiling_.for_each_update_tile(front_.border, [&](Range rows, Range columns) {
      if (meter.stopped()) return;
      for (Index k = 0; k < front_.pivots; k += width_) {
        numbers_.kernels.subtract_product({.c = numbers_.update(front_, rows.first, columns.first),
                                           .a = numbers_.panel(front_, top + rows.first, k),
                                           .b = numbers_.panel(front_, top + columns.first, k),
                                           .rows = rows.size(),
                                           .columns = columns.size(),
                                           .depth = block_size(k),
                                           .lower = rows.first == columns.first,
                                           .overwrite = k == 0},
                                          scratch());
      }
      assemble_update(plan_, numbers_.updates.data(), front_, rows, columns);
    });
  }

  const Plan& plan_;
  Numbers<Scalar>& numbers_;
  const Front& front_;
  Index rows_;
  Index width_;
  Tiling tiling_;
  Index failed_ = none;
};

template <class Scalar>
Fault copy_values(const Plan& plan, Numbers<Scalar>& numbers, const Scalar* values,
                  RealPart<Scalar> shift) {
  const EntryView view = host_view(plan.structure->entries, plan.tree());
  LeastFault least;
  const auto gather = [&](Offset entry, bool diagonal) {
    const auto [value, state] = gather_entry(view, values, entry, diagonal);
    if (state == EntryState::not_finite) least.report({Fault::Type::entry_not_finite, entry});
    if (state == EntryState::asymmetric) least.report({Fault::Type::entry_asymmetric, entry});
    return value;
  };
  const auto copy_columns = [&](Index first, Index last) {
    const Source* const sources = view.sources;
    const Source* const mirrors = view.mirrors == nullptr ? sources : view.mirrors;
    const auto read = [values](Source k) { return stored_value(values, k); };
    Scalar* const copy = numbers.values.data();
    for (Index column = first; column < last; ++column) {
      const Offset diagonal = view.column_start[column];
      const Offset end = view.column_start[column + 1];
      copy[diagonal] = gather(diagonal, true) + shift;
      for (Offset entry = diagonal + 1; entry < end; ++entry) {
        // Nearly always an entry and its mirror are stored once, finite and equal.
        const bool plain = (sources[entry] | mirrors[entry]) >= 0 &&
                           read(sources[entry]) - read(mirrors[entry]) == Scalar{};
        copy[entry] = __builtin_expect(plain, true) ? read(sources[entry]) : gather(entry, false);
      }
    }
  };
  constexpr Index columns_per_task = 1024;
  for_each_piece(plan.factor_threads > 1, 0, view.size, columns_per_task, copy_columns);
  return least.get();
}

/// Fronts before a failed pivot still run, so the failure that is reported is always the first.
template <class Scalar>
Fault factor_fronts(const Plan& plan, Numbers<Scalar>& numbers, const Meter& meter) {
  const Index n = plan.tree().size();
  std::atomic<Index> first_failure = n;
  visit_upward(plan.schedule, plan.factor_threads > 1, numbers.arrivals, [&](Index f) {
    const Front& front = plan.fronts[f];
    if (front.open || front.first_pivot > first_failure || meter.stopped()) return;
    const Index failed = FrontFactorization<Scalar>(plan, numbers, front).run(meter);
    Index known = first_failure;
    while (failed != none && failed < known &&
           !first_failure.compare_exchange_weak(known, failed)) {
    }
  });
  if (first_failure == n) return {};
  return {Fault::Type::pivot_not_positive, first_failure, numbers.pivots[first_failure]};
}

}  // namespace

/// One logarithm of the product, whose exponent is kept apart.
template <class Scalar>
double log_determinant(const Plan& plan, const Numbers<Scalar>& numbers) {
  constexpr double large = 0x1p400;
  double product = 1;
  Offset exponent = 0;
  const auto reduced = [&](double value) {
    if (value < large && value > 1 / large) return value;
    int taken = 0;
    const double fraction = std::frexp(value, &taken);
    exponent += taken;
    return fraction;
  };
  for (Index k = 0; k < plan.tree().size(); ++k) {
    product = reduced(product * reduced(numbers.pivots[k]));
  }
  return std::log(product) + static_cast<double>(exponent) * std::numbers::ln2;
}

template <class Scalar>
FactorOutcome factorize(const Plan& plan, Numbers<Scalar>& numbers, CallersValues<Scalar> values,
                        RealPart<Scalar> shift) {
  const Meter meter = meter_for(plan.fronts);
  Fault fault;
  plan.workers.run(plan.factor_threads > 1, [&] {
    if (values) fault = copy_values(plan, numbers, *values, shift);
    if (!fault) fault = factor_fronts(plan, numbers, meter);
  });
  meter.throw_if_stopped();
  if (fault) return {fault, std::numeric_limits<double>::quiet_NaN()};
  return {fault, log_determinant(plan, numbers)};
}

#define SUNDER_INSTANTIATE(Scalar)                                                       \
  template double log_determinant(const Plan&, const Numbers<Scalar>&);                  \
  template FactorOutcome factorize(const Plan&, Numbers<Scalar>&, CallersValues<Scalar>, \
                                   RealPart<Scalar>);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
