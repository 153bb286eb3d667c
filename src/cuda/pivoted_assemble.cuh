/// Assembles the panel of a front that may have grown. Its planned pivots come first, then those
/// that its children delayed, child by child.
#pragma once

#include "cuda/panel.cuh"
#include "cuda/pivoted_update.cuh"

namespace sunder::cuda {

/// The items of one side: the planned tiles, and then one for each tile column to clear what the
/// plan does not cover.
template <class T>
__device__ __forceinline__ Index planned_tiles(const TiledFront& planned) {
  return TilePlace::count(planned.pivot_slices(tile_size<T>), planned.slices(tile_size<T>));
}
template <class T>
__device__ __forceinline__ Index assembly_items(const TiledFront& planned,
                                                const TiledFront& front) {
  const bool clears = front.border_row > planned.pivots;
  return planned_tiles<T>(planned) + (clears ? front.pivot_slices(tile_size<T>) : 0);
}

template <class T>
__device__ __noinline__ void assemble_item(const PivotedView<T>& view, const TiledFront& front,
                                           Index f, int side, Index number) {
  constexpr int tile = tile_size<T>;
  const Team team = whole_block();
  const FactorView<T>& factor = view.sides[side].factor;
  const TiledFront planned = view.planned[f];
  const Trapezoid shape = front.panel;
  if (const Index cleared = number - planned_tiles<T>(planned); cleared >= 0) {
    const Slice columns = front.slice(cleared, tile);
    for (Index j = columns.position + warp(); j < columns.position + columns.size;
         j += block_warps) {
      const Index end = front.border_row + (j < planned.pivots ? 0 : front.border);
      for (Index i = max(j, planned.pivots) + lane(); i < end; i += warp_threads) {
        factor.panels[shape.at(i, j)] = T{};
      }
    }
    return;
  }

  const TilePlace place(number, planned.slices(tile));
  const Slice down = planned.slice(place.row, tile);
  const Slice across = planned.slice(place.column, tile);
  const SharedRows<T> x = {dynamic_shared<T>(), tile_leading<T>, down.size};
  each_element(team, down.size, across.size, [&](int i, int j) { x(i, j) = T{}; });
  team.sync();
  place_entries(team, factor, planned, down, across, x.data, x.leading);
  team.sync();

  const int row = quarter_row<T>();
  const int column = quarter_column<T>();
  if (row >= down.size || column >= across.size || down.position + row < across.position + column) {
    return;
  }
  const auto shares = [&](Index position) {
    return Shares(factor.plan, planned, planned.slice_at(position, strip_size<T>));
  };
  PlainQuarter<T> sum;
  add_children(sum, factor.updates, shares(down.position + row), shares(across.position + column));
  const Index gap = down.position < planned.pivots ? 0 : front.border_row - planned.pivots;
  T* const corner = factor.panels + shape.at(down.position + gap + row, across.position + column);
  const int leading = shape.leading(across.position);
  sum.each(down.size - row, across.size - column, [&](int i, int j, T value) {
    corner[i + j * leading] = x(row + i, column + j) + value;
  });
}

/// The pivots that the front's child of this number delayed; 0 if there is no such child.
template <class T>
__device__ __forceinline__ Index delayed_by_child(const PivotedView<T>& view,
                                                  const TiledFront& front, Index number) {
  if (number >= front.children) return 0;
  const Index child = view.child_list[front.child_start + number];
  return view.fronts[child].pivots - view.progress[child].eliminated;
}

/// Copies what one child delayed, from the last columns of its panel.
template <class T, class Storage>
__device__ __noinline__ void pull_delayed(const PivotedView<T>& view, const TiledFront& front,
                                          Index f, Index number, Square<T, Storage> to) {
  const Index c = view.child_list[front.child_start + number];
  const TiledFront child = view.fronts[c];
  const FrontProgress progress = view.progress[c];
  const Index own_pivots = view.planned[f].pivots;
  const Index shift = own_pivots + progress.place_in_parent - progress.eliminated;
  auto from = whole_front(view, child);
  if (c < view.first_front) {
    from.arenas[0] = view.earlier_panels[0];
    from.arenas[1] = view.earlier_panels[1];
  }
  for (int side = 0; side < view.side_count; ++side) {
    for (Index j = progress.eliminated + warp(); j < child.pivots; j += block_warps) {
      if (lane() == 0) to.labels[side][j + shift] = -1 - (child.first_pivot + j);
      for (Index i = j + side + lane(); i < child.pivots + child.border; i += warp_threads) {
        Index row = i + shift;
        if (i >= child.pivots) {
          row = view.position_list[child.border_start + i - child.pivots];
          if (row >= own_pivots) row += front.border_row - own_pivots;
        }
        to.set(side == 0 ? row : j + shift, side == 0 ? j + shift : row,
               from.at(side, child.panel_row(i), j));
      }
    }
  }
}

}  // namespace sunder::cuda
