/// What host code passes to the kernels, and the functions that launch them. Every pointer here is
/// to device memory, and every launch only enqueues.
#pragma once

#include <cstdint>

#include "cuda/complex.hpp"
#include "plan/backend.hpp"
#include "plan/gather.hpp"
#include "plan/tile_plan.hpp"

namespace sunder::cuda {

class Queue;

/// A `Fault`'s type and place, coded so that `atomicMax` keeps the least fault and 0 is none.
using FaultKey = unsigned long long;

SUNDER_HOST_DEVICE FaultKey fault_key(Fault::Type type, Offset place) {
  return ~(static_cast<FaultKey>(type) << 60 | static_cast<FaultKey>(place));
}

SUNDER_HOST_DEVICE Fault fault_of(FaultKey key, double value = 0) {
  if (key == 0) return {};
  return {static_cast<Fault::Type>(~key >> 60), static_cast<Offset>(~key << 4 >> 4), value};
}

/// The most blocks that sum the logarithms of the pivots.
inline constexpr int logdet_parts = 256;

/// Starts as zeros.
struct FactorStatus {
  /// Of the last factorization.
  FaultKey fault;
  double failed_pivot;
  double logdet;
  /// What deferred calls left. A factorization's fault is held only if it came first.
  FaultKey held_factor_fault;
  double held_pivot;
  FaultKey held_sweep_fault;
  /// Of the factorization that is running.
  FaultKey running_fault;
  int deferred;
  unsigned parts_summed;
};

struct PlanView {
  EntryView entries;
  Offset entry_count;
  /// One bit for each entry, set on the diagonal.
  const std::uint32_t* diagonal_bits;
  const TiledFront* fronts;
  const Offset* strip_start;
  const ChildShare* shares;
  const Index* order;
  const Index* shown;
};

template <class T>
struct FactorView {
  PlanView plan;
  /// The copy of the matrix, in the order of the `EntryMap`.
  T* values;
  T* panels;
  T* updates;
  /// For each diagonal tile its inverse, column-major with zeros above the diagonal; or the tile
  /// itself, if `substitute` is set at its first pivot. A factor with a unit diagonal has null
  /// here, and the transpose of the same above the diagonal of the tile in its panel.
  T* inverses;
  std::uint8_t* substitute;
  /// Lₖₖ², or what stood there when the pivot failed.
  double* pivots;
  double* logdet_sums;
  FactorStatus* status;
};

/// The counters start a factorization as zeros.
struct FactorLaunch {
  const FactorTask* tasks;
  Index task_count;
  /// Of a block, as the plan assumes.
  int shared_bytes;
  Index* ticket;
  /// For each front, the signals from its children.
  Index* arrivals;
  /// For each tile row, its factored tiles.
  Index* progress;
};

/// The caller's columns, or a staged copy of them. `rows[k]` is the row of pivot k, or `none` for a
/// slot that was delayed.
template <class T>
struct CallerColumns {
  Strided<T> array;
  const Index* rows = nullptr;
};

/// What pivoting adds to a sweep; all null without it. A front's `pivots` then count its *slots*:
/// its fully summed rows, in the order that it left them. The delayed ones come last, and their
/// columns are those of the identity. A sweep's work array has a row for each slot, and the
/// tasks of a backward one are listed in reverse.
struct Slots {
  /// The fronts as the analysis planned them.
  const TiledFront* planned = nullptr;
  /// Each slot's position in its planned front, or -1 - s if it was slot s of a child.
  const Index* origins = nullptr;
  /// Where a delayed slot went.
  const Index* parent_slots = nullptr;
  /// If set, it replaces `SweepLaunch::task_count`.
  const Index* task_count = nullptr;
};

/// One slab of a sweep. Its columns are cut into strips, and each strip has a row-major work array
/// in pivot order. A sweep without an input reads that array; one without an output leaves its
/// result there alone.
template <class T>
struct SweepLaunch {
  CallerColumns<const T> input;
  CallerColumns<T> output;
  bool conjugated = false;
  Offset columns = 0;
  /// Of the slab, among all the caller's columns.
  Offset first_column = 0;
  FaultKey* fault = nullptr;

  const SweepTask* tasks = nullptr;
  Index task_count = 0;
  Slots slots = {};
  /// The columns of a strip: 1, or those of a tile.
  Index strip_width = 1;
  Index strips = 0;
  T* work = nullptr;
  /// For each strip, `vector_rows` rows that fronts hand to their parents.
  T* vectors = nullptr;
  Offset vector_rows = 0;
  /// These start as zeros. The last two have an element for each front and strip.
  Index* ticket = nullptr;
  Index* arrivals = nullptr;
  Index* progress = nullptr;
};

struct MatrixRowsView {
  const Offset* row_start;
  const Index* columns;
  const Source* sources;
};

/// The largest magnitudes in one column of a solve. Starts as zeros.
struct SolveNorms {
  double residual;
  double solution;
  double right_side;
  double componentwise;
  double matrix_row;
};

/// What a card gives the kernels.
struct Card {
  int index = 0;
  int multiprocessors = 0;
  /// The most shared memory that a block of the factor kernel should take.
  int shared_bytes = 0;
};

template <class T>
struct FactorKernels {
  /// Once for each card, before the first launch.
  static void prepare(const Card& card);
  static void run(const FactorView<T>& factor, const FactorLaunch& launch, const Card& card,
                  Queue& queue);
};

template <class T>
struct ValueKernels {
  /// Begins a factorization: copies the caller's values, checked and shifted.
  static void gather(const FactorView<T>& factor, const T* values, RealPart<T> shift, bool deferred,
                     Stream stream);
  /// Ends it: sums the log-determinant and settles the status.
  static void finish(const FactorView<T>& factor, Queue& queue);
  static void diagonal(const FactorView<T>& factor, T* out, Stream stream);
};

template <class T>
struct SweepKernels {
  static void prepare();
  static void forward(const FactorView<T>& factor, const SweepLaunch<T>& launch, const Card& card,
                      Stream stream);
  static void backward(const FactorView<T>& factor, const SweepLaunch<T>& launch, const Card& card,
                       Stream stream);
};

/// With strips of one column. Forward it comes before the other tasks, and backward after them.
template <class T>
void sweep_subtrees(const FactorView<T>& factor, const SweepLaunch<T>& launch, bool forward,
                    const LightSubtree* subtrees, Index count, Stream stream);

/// Solves with the identity, between arrays whose rows are in the same order.
template <class T>
void copy_columns(const FactorView<T>& factor, const SweepLaunch<T>& launch, Stream stream);

/// Copies the input to the work array.
template <class T>
void read_input(const FactorView<T>& factor, const SweepLaunch<T>& launch, Stream stream);

/// Solves with a factor that is one tiny front. It needs no tasks and no work array.
template <class T>
void sweep_tiny(const FactorView<T>& factor, const SweepLaunch<T>& launch, bool forward,
                bool backward, Stream stream);

template <class T>
struct ErrorLaunch {
  MatrixRowsView rows;
  Strided<const T> right_side;
  Strided<const T> solution;
  bool conjugated;
  Offset columns;
  SolveNorms* norms;
  /// Raised to the errors of these columns.
  SolutionErrors* worst;
};

template <class T>
void measure_errors(const FactorView<T>& factor, const ErrorLaunch<T>& launch, Stream stream);

}  // namespace sunder::cuda
