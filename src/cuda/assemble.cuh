/// Sums a part of a front: the matrix first, then the children, rising. The parent pulls, so every
/// element has one owner and no sum is atomic.
#pragma once

#include "cuda/fragment.cuh"

namespace sunder::cuda {

/// Writes the matrix's entries in these rows and pivot columns over the zeros at `to`, where
/// the border lies `gap` rows lower.
template <class T>
__device__ __forceinline__ void place_entries(Team team, const FactorView<T>& factor,
                                              const TiledFront& front, Slice rows, Slice columns,
                                              T* to, int leading, int gap = 0) {
  const EntryView& entries = factor.plan.entries;
  const int sharers = max(team.threads() / columns.size, 1);
  const bool whole = rows.size == front.pivots + front.border;
  for (int column = team.thread() / sharers; column < columns.size;
       column += ceil_div(team.threads(), sharers)) {
    const Offset* start = entries.column_start + front.first_pivot + columns.position + column;
    const Offset first = __ldg(start);
    const Index* positions = entries.positions + first;
    const T* values = factor.values + first;
    int begin = 0;
    int end = static_cast<int>(__ldg(start + 1) - first);
    if (!whole) {
      if (rows.position > columns.position) begin = count_below(positions, end, rows.position);
      end = begin +
            count_below(positions + begin, min(end - begin, rows.size), rows.position + rows.size);
    }
    constexpr int batch = 8;
    for (int k = begin + team.thread() % sharers; k < end; k += batch * sharers) {
      Index position[batch];
      T value[batch];
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        const int entry = min(k + b * sharers, end - 1);
        position[b] = __ldg(positions + entry);
        value[b] = values[entry];
      }
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        const int row = position[b] - rows.position + (position[b] < front.pivots ? 0 : gap);
        if (k + b * sharers < end) to[row + column * leading] = value[b];
      }
    }
  }
}

/// The children that have rows in one strip.
struct Shares {
  const ChildShare* next = nullptr;
  const ChildShare* end = nullptr;

  Shares() = default;
  /// Among the strips of all fronts.
  __device__ __forceinline__ Shares(const PlanView& plan, Offset strip)
      : next(plan.shares + __ldg(plan.strip_start + strip)),
        end(plan.shares + __ldg(plan.strip_start + strip + 1)) {}
  __device__ __forceinline__ Shares(const PlanView& plan, const TiledFront& front, Index strip)
      : Shares(plan, front.first_strip + strip) {}
};

/// Adds the lower triangles of the children's updates, where two strips cross.
template <class Sum, class T>
__device__ __forceinline__ void add_children(Sum& sum, const T* updates, Shares rows,
                                             Shares columns) {
  while (rows.next != rows.end && columns.next != columns.end) {
    const ChildShare down = *rows.next;
    const ChildShare across = *columns.next;
    if (down.child <= across.child) ++rows.next;
    if (across.child <= down.child) ++columns.next;
    if (down.child != across.child) continue;

    Index child_rows[Quarter<T>::own_rows];
#pragma unroll
    for (int i = 0; i < sum.own_rows; ++i) child_rows[i] = down.child_row(sum.row(i));
    // All loads are issued before the first sum waits for one.
    PlainQuarter<T> part;
#pragma unroll
    for (int j = 0; j < sum.own_columns; ++j) {
      const Index column = across.child_row(sum.column(j));
      const T* line = updates + down.update.at(0, max(column, 0));
#pragma unroll
      for (int i = 0; i < sum.own_rows; ++i) {
        if (column != none && child_rows[i] >= column) part.value[i][j] = line[child_rows[i]];
      }
    }
    sum += part;
  }
}

}  // namespace sunder::cuda
