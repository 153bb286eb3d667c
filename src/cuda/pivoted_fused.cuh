/// A small front of LDLᵀ, LDLᴴ or LDU, whose leader holds its whole panel in shared memory, with
/// the rows where they are stored. Every pivot is then tested on all its rows at once.
#pragma once

#include "cuda/held_pivoting.cuh"
#include "cuda/pivoted_assemble.cuh"

namespace sunder::cuda {

template <class T>
__device__ __forceinline__ HeldPanel<T> fused_panel(const PivotedView<T>& view,
                                                    const TiledFront& front) {
  return held_panel<T>(view.rules.form, front.pivots, front.border_row + front.border);
}

template <class T>
__device__ __forceinline__ bool is_fused(const PivotedView<T>& view, const TiledFront& front) {
  return can_hold(view, front.pivots, front.border_row + front.border);
}

/// Whether the leader alone updates the border sooner than with help.
template <class T>
__device__ __forceinline__ bool updates_alone(const PivotedView<T>& view, const TiledFront& front) {
  const Index strips = ceil_div(front.border, strip_size<T>);
  return view.side_count * strips * (strips + 1) / 2 <= 3 * block_warps;
}

/// The children's delayed pivots must have their places.
template <class T>
__device__ __noinline__ void assemble_fused(const PivotedView<T>& view, const TiledFront& front,
                                            Index f) {
  constexpr int strip = strip_size<T>;
  const TiledFront planned = view.planned[f];
  const HeldPanel<T> a = fused_panel(view, front);
  const Index gap = front.border_row - planned.pivots;
  T* const data = &a.at(0, 0, 0);
  for (int k = threadIdx.x; k < view.side_count * a.side_elements; k += block_threads)
    data[k] = T{};
  if (threadIdx.x < planned.pivots)
    a.labels[0][threadIdx.x] = a.labels[1][threadIdx.x] = threadIdx.x;
  __syncthreads();
#pragma unroll 1
  for (int side = 0; side < view.side_count; ++side) {
    place_entries(whole_block(), view.sides[side].factor, planned,
                  {0, planned.pivots + planned.border}, {0, planned.pivots},
                  data + side * a.side_elements, a.leading, gap);
  }
  if (planned.children == 0) return;
  __syncthreads();

  const auto add_quarter = [&](int side, int row, int column) {
    const FactorView<T>& factor = view.sides[side].factor;
    const Slice down = planned.slice(row, strip);
    const Slice across = planned.slice(column, strip);
    T* const corner =
        &a.at(side, down.position + (down.position < planned.pivots ? 0 : gap), across.position);
    PlainQuarter<T> sum;
    add_children(sum, factor.updates, {factor.plan, planned, row}, {factor.plan, planned, column});
    sum.each(down.size, across.size,
             [&](int i, int j, T value) { corner[i + j * a.leading] += value; });
  };
  share_sides(a.general(), 0, planned.pivot_slices(strip), planned.slices(strip), add_quarter);

  if (front.pivots == planned.pivots) return;
  for (Index first = 0; first < front.children; first += warp_threads) {
    const bool delays = delayed_by_child(view, front, first + lane()) > 0;
    for (unsigned left = __ballot_sync(all_lanes, delays); left != 0; left &= left - 1) {
      pull_delayed(view, front, f, first + __ffs(left) - 1, a);
    }
  }
}

/// Stores the panel, D and the origins of the slots. A barrier follows.
template <class T>
__device__ __forceinline__ void store_fused(const PivotedView<T>& view, const TiledFront& front,
                                            Index pivots) {
  const HeldPanel<T> a = fused_panel(view, front);
  const int leading = front.panel.rows;
#pragma unroll 1
  for (int side = 0; side < view.side_count; ++side) {
    const T* const held = &a.at(side, 0, 0);
    T* const stored = view.sides[side].factor.panels + front.panel.start;
    each_element(whole_block(), a.rows, a.summed,
                 [&](int i, int j) { stored[i + j * leading] = held[i + j * a.leading]; });
    if (threadIdx.x < a.summed) {
      view.sides[side].origins[front.first_pivot + threadIdx.x] =
          held_notes<T>().labels[side][threadIdx.x];
    }
  }
  store_diagonal(view, front.first_pivot, pivots);
  __syncthreads();
}

/// Writes the front's update. A barrier follows.
template <class T>
__device__ __noinline__ void update_fused(const PivotedView<T>& view, const TiledFront& front,
                                          Index pivots) {
  constexpr int strip = strip_size<T>;
  const HeldPanel<T> a = fused_panel(view, front);
  const int before = front.pivot_slices(strip);
  const int strips = ceil_div(front.border, strip);
  share_sides(a.general(), 0, strips, strips, [&](int side, int down, int across) {
    const FactorView<T>& factor = view.sides[side].factor;
    const int row = down * strip;
    const int column = across * strip;
    Quarter<T> sum;
    if (front.children > 0) {
      add_children(sum, factor.updates, {factor.plan, front, before + down},
                   {factor.plan, front, before + across});
    }
    subtract_held(sum, a, side, front.border_row + row, front.border_row + column, 0, pivots);
    T* const to = factor.updates + front.update.at(row, column);
    const int leading = front.update.leading(column);
    sum.each(front.border - row, front.border - column,
             [&](int i, int j, T value) { to[i + j * leading] = value; });
  });
  __syncthreads();
}

}  // namespace sunder::cuda
