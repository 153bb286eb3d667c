#include "cuda/sweeps.hpp"

#include <algorithm>
#include <utility>

#include "cuda/runtime.hpp"

namespace sunder::cuda {
namespace {

struct SweepOutcome {
  FaultKey fault;
  SolutionErrors errors;
};

template <class T>
class SweepRun {
 public:
  SweepRun(const Plan& plan, const SpilledPlan* spilled, const FactorView<T>& factor,
           const Sweep<T>& sweep, bool measured, Timing timing)
      : plan_(plan),
        spilled_(spilled),
        factor_(factor),
        sweep_(sweep),
        stream_(timing.stream),
        n_(factor.plan.entries.size),
        measured_(measured),
        tiny_(n_ <= tiny_system_rows && plan.tiles().fronts.size() == 1),
        stages_input_(sweep.input_memory == Memory::host ||
                      (measured && sweep.input.data == sweep.output.data)),
        stages_output_(sweep.output_memory == Memory::host),
        waits_(!timing.deferred || stages_input_ || stages_output_),
        holds_fault_(timing.deferred),
        strip_width_(tiny_ ? 1 : strip_width_for(sweep.columns, plan.tiles().tile)) {}

  SweepOutcome run() {
    Offset most_bytes = slab_bytes(plan_.tiles().factor_elements * Offset{sizeof(T)});
    if (spilled_ != nullptr) {
      const Offset window_bytes = spilled_->widest_window() * Offset{sizeof(T)};
      window_.emplace(spilled_->spill(), window_bytes, stream_);
      most_bytes = spilled_->spill().arena_bytes() - window_bytes;
    }
    std::optional<Workspace> workspace;
    const Offset strips = take_slab(
        workspace, plan_.source(), ceil_div(sweep_.columns, strip_width_), most_bytes,
        [&](Offset count) { return cut(nullptr, count); }, stream_);
    cut(workspace->data(), strips);
    for (Offset first = 0; first < sweep_.columns; first += strips * strip_width_) {
      run_slab(first, std::min(strips * strip_width_, sweep_.columns - first));
    }
    return waits_ ? fetch(outcome_, stream_) : SweepOutcome{};
  }

 private:
  /// Returns the bytes of a slab's workspace.
  Offset cut(void* block, Offset strips) {
    const Offset columns = strips * strip_width_;
    const Offset swept = tiny_ ? 0 : columns;
    Cutter cutter(block);
    outcome_ = cutter.take<SweepOutcome>(1);
    counters_per_array_ = tiny_ ? 0 : strips * std::ssize(plan_.tiles().fronts);
    counters_ = cutter.take<Index>(2 + 3 * counters_per_array_);
    work_ = cutter.take<T>(swept * n_);
    vectors_ = cutter.take<T>(sweep_.forward ? swept * plan_.tiles().vector_rows : 0);
    staged_input_ = cutter.take<T>(stages_input_ ? columns * n_ : 0);
    staged_output_ = cutter.take<T>(stages_output_ ? columns * n_ : 0);
    norms_ = cutter.take<SolveNorms>(measured_ ? columns : 0);
    return cutter.bytes();
  }

  template <class Element>
  static bool column_major(const Strided<Element>& array) {
    return array.row_stride == 1 && array.column_stride != 1;
  }

  /// A packed array with the layout of `like`.
  template <class Element>
  Strided<T> packed(T* data, const Strided<Element>& like, Offset columns) const {
    return column_major(like) ? Strided<T>{data, 1, n_} : Strided<T>{data, columns, 1};
  }

  void copy(Strided<T> to, Strided<const T> from, bool by_columns, Offset columns) const {
    if (by_columns) {
      copy_runs(to.data, to.column_stride * sizeof(T), from.data, from.column_stride * sizeof(T),
                n_ * sizeof(T), columns, stream_);
    } else {
      copy_runs(to.data, to.row_stride * sizeof(T), from.data, from.row_stride * sizeof(T),
                columns * sizeof(T), n_, stream_);
    }
  }

  static Strided<const T> constant(Strided<T> array) {
    return {array.data, array.row_stride, array.column_stride};
  }

  [[nodiscard]] const Index* rows(RowOrder order) const {
    return order == RowOrder::original ? factor_.plan.order : factor_.plan.shown;
  }

  void run_slab(Offset first, Offset columns) {
    Strided<const T> input = sweep_.input.from_column(first);
    if (stages_input_) {
      const Strided<T> staged = packed(staged_input_, input, columns);
      copy(staged, input, column_major(input), columns);
      input = constant(staged);
    }
    const Strided<T> target = sweep_.output.from_column(first);
    const Strided<T> output = stages_output_ ? packed(staged_output_, target, columns) : target;

    // The outcome lies just before the counters, and gathers over all slabs.
    char* const zeros =
        first == 0 ? reinterpret_cast<char*>(outcome_) : reinterpret_cast<char*>(counters_);
    check(cudaMemsetAsync(zeros, 0, reinterpret_cast<char*>(work_) - zeros, stream_));
    SweepLaunch<T> launch = {
        .input = {input, rows(sweep_.input_order)},
        .output = {output, rows(sweep_.output_order)},
        .conjugated = sweep_.conjugated && is_complex<T>,
        .columns = columns,
        .first_column = first,
        .fault = holds_fault_ ? &factor_.status->held_sweep_fault : &outcome_->fault};
    if (tiny_) {
      sweep_tiny(factor_, launch, sweep_.forward, sweep_.backward, stream_);
    } else if (!sweep_.forward && !sweep_.backward) {
      copy_columns(factor_, launch, stream_);
    } else {
      sweep_tree(launch);
    }

    if (measured_) {
      measure_errors<T>(factor_,
                        {plan_.matrix_rows(), input, constant(output), sweep_.conjugated, columns,
                         norms_, &outcome_->errors},
                        stream_);
    }
    if (stages_output_) copy(target, constant(output), column_major(target), columns);
  }

  void sweep_tree(SweepLaunch<T> launch) {
    const TilePlan& tiles = plan_.tiles();
    launch.strip_width = strip_width_;
    launch.strips = static_cast<Index>(ceil_div(launch.columns, strip_width_));
    launch.work = work_;
    launch.vectors = vectors_;
    launch.vector_rows = tiles.vector_rows;
    launch.arrivals = counters_ + 2;

    // One sweep in place would write rows that another task has yet to read.
    if (sweep_.forward != sweep_.backward && sweep_.input_order != sweep_.output_order &&
        launch.input.array.data == launch.output.array.data) {
      read_input(factor_, launch, stream_);
      launch.input = {};
    }
    if (sweep_.forward) {
      SweepLaunch<T> forward = launch;
      if (sweep_.backward) forward.output = {};
      forward.ticket = counters_;
      forward.progress = launch.arrivals + counters_per_array_;
      sweep_turns(forward, true);
      launch.input = {};
    }
    if (sweep_.backward) {
      launch.ticket = counters_ + 1;
      launch.progress = launch.arrivals + 2 * counters_per_array_;
      sweep_turns(launch, false);
    }
  }

  void sweep_turns(const SweepLaunch<T>& launch, bool forward) {
    if (spilled_ == nullptr || !window_) {
      return sweep_fronts(factor_, plan_.arrays().sweeps, launch, forward);
    }
    const std::vector<SpilledPlan::Part>& parts = spilled_->parts();
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const SpilledPlan::Part& part = parts[forward ? k : parts.size() - 1 - k];
      T* const panels = static_cast<T*>(window_->data());
      T* const inverses = panels + part.panels.size();
      if (std::exchange(in_window_, &part) != &part) {
        part.panels.bring(factor_.panels, panels, stream_);
        part.inverses.bring(factor_.inverses, inverses, stream_);
      }
      FactorView<T> seen = factor_;
      seen.panels = part.panels.seen_at(panels);
      seen.inverses = part.inverses.seen_at(inverses);
      check(cudaMemsetAsync(launch.ticket, 0, sizeof(Index), stream_));
      sweep_fronts(seen, part.sweeps, launch, forward);
    }
  }

  void sweep_fronts(const FactorView<T>& factor, const SweepLists& lists, SweepLaunch<T> launch,
                    bool forward) const {
    const bool light = strip_width_ == 1 && !plan_.tiles().light.subtrees.empty();
    const std::span<const SweepTask> tasks = forward ? (light ? lists.forward_above : lists.forward)
                                             : light ? lists.backward_above
                                                     : lists.backward;
    launch.tasks = tasks.data();
    launch.task_count = static_cast<Index>(tasks.size());
    sweep_forest(factor, launch, forward, lists.subtrees, plan_.card(), stream_);
  }

  const Plan& plan_;
  const SpilledPlan* spilled_;
  const FactorView<T>& factor_;
  const Sweep<T>& sweep_;
  Stream stream_;
  Index n_;
  bool measured_;
  bool tiny_;
  bool stages_input_;
  bool stages_output_;
  bool waits_;
  bool holds_fault_;
  Index strip_width_;

  std::optional<Spill::Window> window_;
  const SpilledPlan::Part* in_window_ = nullptr;
  SweepOutcome* outcome_ = nullptr;
  /// Two tickets, the arrivals, and the progress of each sweep.
  Index* counters_ = nullptr;
  Offset counters_per_array_ = 0;
  T* work_ = nullptr;
  T* vectors_ = nullptr;
  T* staged_input_ = nullptr;
  T* staged_output_ = nullptr;
  SolveNorms* norms_ = nullptr;
};

}  // namespace

Offset take_slab(std::optional<Workspace>& workspace, const MemorySource& source, Offset strips,
                 Offset most_bytes, const std::function<Offset(Offset)>& bytes_of, Stream stream) {
  for (Offset slabs = 1;; slabs += 1 + slabs / 4) {
    const Offset taken = ceil_div(strips, slabs);
    const Offset bytes = bytes_of(taken);
    if (bytes > most_bytes && taken > 1) continue;
    if (workspace.emplace(source, bytes, stream).data() != nullptr) return taken;
    if (taken == 1) throw_no_room(source, bytes, "the workspace of a solve");
  }
}

template <class T>
void sweep_forest(const FactorView<T>& factor, const SweepLaunch<T>& launch, bool forward,
                  std::span<const LightSubtree> subtrees, const Card& card, Stream stream) {
  const auto sweep_light = [&] {
    if (launch.strip_width > 1 || subtrees.empty()) return;
    sweep_subtrees(factor, launch, forward, subtrees.data(), static_cast<Index>(subtrees.size()),
                   stream);
  };
  if (forward) sweep_light();
  const auto kernel = forward ? SweepKernels<T>::forward : SweepKernels<T>::backward;
  if (launch.task_count > 0) kernel(factor, launch, card, stream);
  if (!forward) sweep_light();
}

template <class T>
Fault run_sweep(const Plan& plan, const SpilledPlan* spilled, const FactorView<T>& factor,
                const Sweep<T>& sweep, SolutionErrors* errors, Timing timing) {
  const SweepOutcome outcome =
      SweepRun<T>(plan, spilled, factor, sweep, errors != nullptr, timing).run();
  if (errors != nullptr) *errors = outcome.errors;
  return fault_of(outcome.fault);
}

#define SUNDER_INSTANTIATE(T)                                                                      \
  template Fault run_sweep(const Plan&, const SpilledPlan*, const FactorView<T>&, const Sweep<T>&, \
                           SolutionErrors*, Timing);                                               \
  template void sweep_forest(const FactorView<T>&, const SweepLaunch<T>&, bool,                    \
                             std::span<const LightSubtree>, const Card&, Stream);
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
