#include "cpu/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "cpu/division.hpp"
#include "cpu/residual.hpp"
#include "cpu/substitute.hpp"
#include "cpu/traverse.hpp"

namespace sunder::cpu {
namespace {

/// Takes slabs through the sweep one after another, in a workspace of its own.
template <class Scalar>
class SlabStream {
 public:
  SlabStream(const Plan& plan, const Numbers<Scalar>& numbers, const Sweep<Scalar>& sweep,
             const Division& division)
      : plan_(plan),
        numbers_(numbers),
        sweep_(sweep),
        n_(plan.tree().size()),
        parallel_(division.by_tree),
        workspace_((n_ + plan.border_rows.total) * padded(division.columns) * plan.scalar_bytes),
        arrivals_(parallel_ && sweep.forward ? plan.schedule.tasks.size() : 0) {}

  /// `meter` may be null. The input is read whole before any output is written.
  Fault run(Offset first_column, Index columns, ErrorMeter<Scalar>* meter) {
    const Slab<Scalar> slab{workspace_.data<Scalar>(), columns, padded(columns)};
    const Strided<const Scalar> input = sweep_.input.from_column(first_column);
    const Strided<Scalar> output = sweep_.output.from_column(first_column);
    for_rows([&](Index first, Index last) {
      load_rows(slab, input, pivot_of_row(sweep_.input_order), first, last, sweep_.conjugated);
    });

    const auto triangle = [this](Index f) {
      const Front& front = plan_.fronts[f];
      return SweptFront<Scalar>{.arena = numbers_.panels.data(),
                                .panel = front.panel,
                                .first_pivot = front.first_pivot,
                                .pivots = front.pivots,
                                .border = front.border,
                                .border_row = front.border_row,
                                .rows = plan_.tree().border_list.data() + front.border_start,
                                .positions = plan_.positions(front)};
    };
    const Substitution fronts(plan_, numbers_.kernels, triangle, plan_.border_rows, slab,
                              slab.row(n_), parallel_);
    std::atomic<bool> finite = true;
    const auto check = [&](Index first, Index last) {
      const Offset count = Offset{last - first} * slab.width;
      if (!numbers_.kernels.all_finite(slab.row(first), count)) finite = false;
    };
    // Wide rows are checked while they are still in the cache.
    const bool checks_fronts = sweep_.backward && columns > 1;
    if (sweep_.forward) {
      visit_upward(plan_.schedule, parallel_, arrivals_, [&](Index f) { fronts.forward(f); });
    }
    if (sweep_.backward) {
      visit_downward(plan_.schedule, parallel_, [&](Index f) {
        fronts.backward(f);
        if (checks_fronts) check(plan_.tree().first_pivot[f], plan_.tree().first_pivot[f + 1]);
      });
    }
    if (!checks_fronts) for_rows(check);

    const Fault fault = finite ? Fault{} : find_fault(slab, input, first_column);
    if (fault.type == Fault::Type::input_not_finite) return fault;
    if (meter != nullptr && !fault) meter->measure(slab, input, sweep_.conjugated);
    for_rows([&](Index first, Index last) {
      store_rows(slab, output, pivot_of_row(sweep_.output_order), first, last, sweep_.conjugated);
    });
    return fault;
  }

 private:
  [[nodiscard]] Index padded(Index columns) const {
    return slab_width(columns, numbers_.kernels.lanes);
  }
  [[nodiscard]] const Index* pivot_of_row(RowOrder order) const {
    return (order == RowOrder::original ? plan_.pivot_of_original : plan_.pivot_of_shown).data();
  }
  template <class Body>
  void for_rows(const Body& body) const {
    for_each_piece(parallel_, 0, n_, slab_rows_per_task, body);
  }

  /// An input that is not finite always spoils its own row of the result, so the input is searched
  /// only after that.
  [[nodiscard]] Fault find_fault(const Slab<Scalar>& slab, Strided<const Scalar> input,
                                 Offset first_column) const {
    const Index* const pivots = pivot_of_row(sweep_.output_order);
    Fault in_output;
    for (Index j = 0; j < slab.columns; ++j) {
      for (Index i = 0; i < n_; ++i) {
        const Offset place = (first_column + j) * n_ + i;
        if (!sunder::is_finite(input(i, j))) return {Fault::Type::input_not_finite, place};
        if (!in_output && !sunder::is_finite(slab.row(pivots[i])[j])) {
          in_output = {Fault::Type::output_not_finite, place};
        }
      }
    }
    return in_output;
  }

  const Plan& plan_;
  const Numbers<Scalar>& numbers_;
  const Sweep<Scalar>& sweep_;
  Index n_;
  bool parallel_;
  Workspace workspace_;
  std::vector<std::atomic<Index>> arrivals_;
};

}  // namespace

template <class Scalar>
Fault run_sweep(const Plan& plan, const Numbers<Scalar>& numbers, const Sweep<Scalar>& sweep,
                SolutionErrors* errors) {
  const Division division = divide(plan, plan.border_rows.total, sweep.columns);
  const double norm = errors != nullptr ? matrix_norm(plan, numbers) : 0;
  SlabQueue queue(division, sweep.columns);
  LeastFault least;
  std::mutex errors_mutex;
  SolutionErrors worst_errors;

  const auto run_stream = [&](Offset /*stream*/) {
    if (queue.empty()) return;
    SlabStream<Scalar> stream(plan, numbers, sweep, division);
    ErrorMeter<Scalar> meter(plan, numbers, norm);
    queue.drain([&](Offset first, Index columns) {
      const Fault fault = stream.run(first, columns, errors != nullptr ? &meter : nullptr);
      if (fault) least.report(fault);
    });
    const std::scoped_lock lock(errors_mutex);
    worst_errors = worst(worst_errors, meter.errors());
  };
  const bool parallel = division.parallel();
  plan.workers.run(parallel, [&] { for_each(parallel, division.streams, run_stream); });
  if (errors != nullptr) *errors = worst_errors;
  return least.get();
}

#define SUNDER_INSTANTIATE(Scalar)                                                    \
  template Fault run_sweep(const Plan&, const Numbers<Scalar>&, const Sweep<Scalar>&, \
                           SolutionErrors*);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cpu
