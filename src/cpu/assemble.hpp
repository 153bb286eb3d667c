/// Sums a front from the matrix and from its children's updates. The parent pulls: whoever owns a
/// part of the front adds the children to it in their fixed order, so no sum depends on timing.
#pragma once

#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/plan.hpp"
#include "cpu/tiling.hpp"

namespace sunder::cpu {

/// `to[positions[i] + offset] += from[i]`. In a large front most positions are consecutive.
template <class Scalar>
SUNDER_INLINE void scatter_add(const Scalar* __restrict from, const Index* positions, Index count,
                               Scalar* __restrict to, Offset offset) {
  constexpr Index run = 8;
  Index i = 0;
  for (; i + run <= count; i += run) {
    if (positions[i + run - 1] - positions[i] == run - 1) {
      Scalar* const place = to + (positions[i] + offset);
      for (Index k = 0; k < run; ++k) place[k] += from[i + k];
    } else {
      for (Index k = i; k < i + run; ++k) to[positions[k] + offset] += from[k];
    }
  }
  for (; i < count; ++i) to[positions[i] + offset] += from[i];
}

/// Adds what the children hold for the lower part of some rows and columns of `front`. The element
/// at positions (i, j) is `arena[target.at(i + row_shift, j + column_shift)]`.
template <class Scalar>
void add_children(const Plan& plan, const Scalar* updates, const Front& front, Range rows,
                  Range columns, Scalar* arena, Trapezoid target, Index row_shift,
                  Index column_shift) {
  for (const Index c : plan.children(front)) {
    const Front& child = plan.fronts[c];
    const Index* const positions = plan.positions(child);
    const auto below = [&](Index position) {
      if (position <= positions[0]) return 0;
      if (position > positions[child.border - 1]) return child.border;
      return count_below(positions, child.border, position);
    };
    const Index first_column = below(columns.first);
    const Index top = rows.first <= columns.first ? first_column : below(rows.first);
    const Index bottom = below(rows.last);
    for (Index j = first_column; j < bottom && positions[j] < columns.last; ++j) {
      const Index i = std::max(top, j);
      scatter_add(updates + child.update.at(i, j), positions + i, bottom - i, arena,
                  target.at(row_shift, positions[j] + column_shift));
    }
  }
}

/// Calls `body(positions, shift)` for each part of `rows` that is contiguous in the panel, where
/// it lies `shift` rows further down. Spare rows, if there are any, make two parts.
template <class Body>
SUNDER_INLINE void for_each_panel_part(const Front& front, Range rows, const Body& body) {
  const Index spare = front.border_row - front.pivots;
  const Index split = spare == 0 ? rows.last : std::clamp(front.pivots, rows.first, rows.last);
  if (rows.first < split) body(Range{rows.first, split}, 0);
  if (split < rows.last) body(Range{split, rows.last}, spare);
}

template <class Scalar>
void clear_columns(Scalar* arena, Trapezoid panel, Range columns) {
  const Index corner = columns.first >> panel.shift << panel.shift;
  std::fill(arena + panel.at(corner, columns.first), arena + panel.at(panel.rows, columns.last - 1),
            Scalar{});
}

/// What a panel is summed from.
template <class Scalar>
struct PanelSources {
  /// In the order of the `EntryMap`.
  const Scalar* values = nullptr;
  const Scalar* updates = nullptr;
  bool with_diagonal = true;
};

/// Fills some columns of the panel: zeros, then the matrix, then the children.
template <class Scalar>
void assemble_panel(const Plan& plan, const PanelSources<Scalar>& sources, const Front& front,
                    Range columns, Scalar* arena) {
  const EntryMap& entries = plan.structure->entries;
  const Trapezoid panel = front.panel;
  clear_columns(arena, panel, columns);
  for (Index j = columns.first; j < columns.last; ++j) {
    const Offset top = panel.at(0, j);
    const Offset* const extent = &entries.column_start[front.first_pivot + j];
    const Offset first = extent[0] + (sources.with_diagonal ? 0 : 1);
    const auto count = static_cast<Index>(extent[1] - first);
    const Index* const positions = entries.positions.data() + first;
    const Scalar* const values = sources.values + first;
    constexpr Index least_run = 16;
    if (count >= least_run && positions[count - 1] - positions[0] == count - 1) {
      for_each_panel_part(front, {positions[0], positions[0] + count},
                          [&](Range rows, Index shift) {
                            std::copy_n(values + (rows.first - positions[0]), rows.size(),
                                        arena + (top + rows.first + shift));
                          });
    } else {
      for (Index k = 0; k < count; ++k) arena[top + front.panel_row(positions[k])] = values[k];
    }
  }
  for_each_panel_part(
      front, {columns.first, front.pivots + front.border}, [&](Range rows, Index shift) {
        add_children(plan, sources.updates, front, rows, columns, arena, panel, shift, 0);
      });
}

/// Adds the children to a tile of the update, whose rows and columns count from the border's first.
template <class Scalar>
void assemble_update(const Plan& plan, Scalar* updates, const Front& front, Range rows,
                     Range columns) {
  const Index pivots = front.pivots;
  add_children(plan, updates, front, {rows.first + pivots, rows.last + pivots},
               {columns.first + pivots, columns.last + pivots}, updates, front.update, -pivots,
               -pivots);
}

}  // namespace sunder::cpu
