/// A small front, assembled, factored and updated by one team with its panel in shared memory.
#pragma once

#include "cuda/assemble.cuh"
#include "cuda/panel.cuh"

namespace sunder::cuda {

template <class T>
__device__ __forceinline__ void factor_fused_front(Team team, const FactorView<T>& factor,
                                                   Index* arrivals, Index f, T* shared) {
  constexpr int strip = strip_size<T>;
  const TiledFront& front = keep_front(factor.plan.fronts + f);
  const int pivots = front.pivots;
  const int depth = round_up(pivots, product_step);
  const int pivot_strips = front.pivot_slices(strip);
  const int strips = front.slices(strip);
  const SharedRows<T> panel = {shared, fused_leading(pivots, front.border), pivots + front.border};
  auto* const reciprocals = reinterpret_cast<RealPart<T>*>(shared + panel.leading * depth);
  const auto children_at = [&](auto sum, int row, int column) {
    if (front.children > 0) {
      add_children(sum, factor.updates, {factor.plan, front, row}, {factor.plan, front, column});
    }
    return sum;
  };

  for (int k = team.thread(); k < panel.leading * depth; k += team.threads()) shared[k] = T{};
  team.sync();
  place_entries(team, factor, front, {0, panel.rows}, {0, pivots}, shared, panel.leading);
  team.wait(arrivals + f, front.awaited_in_factor);
  if (front.children > 0) {
    share_squares(team.member(), team.warps, 0, pivot_strips, strips, [&](int row, int column) {
      const Slice down = front.slice(row, strip);
      const Slice across = front.slice(column, strip);
      children_at(PlainQuarter<T>{}, row, column)
          .each(down.size, across.size, [&](int i, int j, T value) {
            panel(down.position + i, across.position + j) += value;
          });
    });
    team.sync();
  }

  factor_panel(team, factor, front.first_pivot, panel, pivots, reciprocals);

  share_squares(team.member(), team.warps, pivot_strips, strips, strips, [&](int row, int column) {
    const Slice down = front.slice(row, strip);
    const Slice across = front.slice(column, strip);
    Quarter<T> sum = children_at(Quarter<T>{}, row, column);
    sum.subtract_product(Operand<T>{shared + down.position, 1, panel.leading},
                         Operand<T, true>{shared + across.position, 1, panel.leading}, depth);
    T* const to =
        factor.updates + front.update.at(down.position - pivots, across.position - pivots);
    const int leading = front.update.leading(across.position - pivots);
    sum.each(down.size, across.size, [&](int i, int j, T value) { to[i + j * leading] = value; });
  });
  if (front.parent != none) team.signal(arrivals + front.parent);

  T* const stored = factor.panels + front.panel.start;
  const int stored_leading = front.panel.rows;
  const int gap = front.border_row - pivots;
  each_element(team, panel.rows, pivots, [&](int i, int j) {
    stored[(i < pivots ? i : i + gap) + j * stored_leading] = panel(i, j);
  });
  team.sync();

  const Triangle<T> l = {shared, panel.leading, false};
  const SharedRows<T> inverse = {shared + round_up(pivots, chunk), panel.leading, pivots};
  set_identity(team, inverse);
  solve_rows(team, inverse, l, pivots, reciprocals);
  store_inverse(team, inverse, l, reciprocals, StoredInverse<T>(factor, front, {0, pivots}));
}

}  // namespace sunder::cuda
