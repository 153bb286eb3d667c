/// A tile of a front loses its product with a range of eliminated pivots: one side, times D, times
/// the other side. D is applied as the operand is read, so L·D is never stored.
#pragma once

#include "cuda/assemble.cuh"
#include "cuda/pivot_search.cuh"

namespace sunder::cuda {

/// The rows of D for a batch of pivots, in shared memory behind the pipeline.
template <class T>
struct DiagonalRows {
  static constexpr int batch = 4 * tile_size<T>;

  T on[batch];
  T off[batch];
  /// Where `off` stands: one to the right, one to the left, or nowhere.
  std::int8_t step[batch];
};

/// Element (j, k) of the other side times Dᵀ. Its chunk has one more column at each end, for a 2×2
/// pivot that crosses them.
template <class T>
struct ScaledOperand {
  const T* data;
  const DiagonalRows<T>& d;
  int first;
  bool conjugated;

  __device__ __forceinline__ T operator()(int j, int k) const {
    const T* const own = data + j + (k + 1) * tile_leading<T>;
    const T beside = own[d.step[first + k] * tile_leading<T>];
    return multiply_add(d.off[first + k], conjugate_if(conjugated, beside),
                        d.on[first + k] * conjugate_if(conjugated, *own));
  }
};

/// The k-th of the tiles on and below the diagonal, column by column, in a square of `rows` tiles.
struct TilePlace {
  Index row;
  Index column;

  __device__ __forceinline__ TilePlace(Index k, Index rows) {
    const double top = 2.0 * rows + 1;
    column = static_cast<Index>((top - sqrt(top * top - 8.0 * k)) / 2);
    while (count(column, rows) > k) --column;
    while (count(column + 1, rows) <= k) ++column;
    row = column + k - count(column, rows);
  }
  /// The tiles in the first `columns` columns.
  static __device__ __forceinline__ Index count(Index columns, Index rows) {
    return static_cast<Index>(Offset{columns} * rows - Offset{columns} * (columns - 1) / 2);
  }
};

/// The tiles of one side that an update job changes. Those of the panel lie on the grid of its
/// storage, and start in the tile that holds the first pivot not yet eliminated.
struct UpdateGrid {
  /// Rows of the panel.
  Index top;
  Index row_end;
  Index column_end;
  Index tile;

  __device__ __forceinline__ UpdateGrid(const TiledFront& front, const SharedJob& job, Index size)
      : top(front.border_row), row_end(top + front.border), column_end(row_end), tile(size) {
    if (job.type == SharedJob::Type::update_border) return;
    top = (job.first + job.pivots) / tile * tile;
    column_end = job.first + job.pivots < front.pivots ? front.pivots : top;
  }
  __device__ __forceinline__ Index rows() const { return ceil_div(row_end - top, tile); }
  __device__ __forceinline__ Index tiles() const {
    return TilePlace::count(ceil_div(column_end - top, tile), rows());
  }
};

/// `down` and `across` are rows of the panel.
template <class T>
__device__ __forceinline__ void subtract_pivots(Quarter<T>& sum, bool busy,
                                                const PivotedView<T>& view, const TiledFront& front,
                                                int side, Slice down, Slice across, Index first,
                                                Index end) {
  constexpr int tile = tile_size<T>;
  constexpr int leading = tile_leading<T>;
  constexpr int batch = DiagonalRows<T>::batch;
  static_assert((2 * chunk + 2) * leading <= stage_elements<T>);
  static_assert(pipeline_stages * stage_elements<T> * sizeof(T) + sizeof(DiagonalRows<T>) <=
                TileLimits{}.shared_bytes);
  auto& d = *reinterpret_cast<DiagonalRows<T>*>(dynamic_shared<T>() +
                                                pipeline_stages * stage_elements<T>);
  const bool conjugated = view.rules.form == Form::hermitian;
  const T* const own = view.sides[side].factor.panels;
  const T* const other = view.sides[1 - side].factor.panels;
  const T* const diagonal = view.diagonal + front.first_pivot;
  const T* const below = view.below + front.first_pivot;
  const Trapezoid shape = front.panel;

  for (Index start = first; start < end; start += batch) {
    const int depth = min(batch, end - start);
    for (int k = threadIdx.x; k < round_up(depth, chunk); k += block_threads) {
      const Index pivot = start + k;
      const T after = k < depth ? below[pivot] : T{};
      const T before = k < depth && pivot > first ? below[pivot - 1] : T{};
      d.on[k] = k < depth ? diagonal[pivot] : T{};
      d.off[k] = conjugate_if(conjugated, after) + before;
      d.step[k] = !(after == T{}) ? 1 : !(before == T{}) ? -1 : 0;
    }
    int used = 0;
    run_pipeline<T>(
        ceil_div(depth, chunk),
        [&](int number, T* stage) {
          const Index column = start + number * chunk;
          start_copies<tile, chunk>(
              stage, leading, [&](int k) { return own + shape.at(down.position, column + k); },
              down.size, end - column);
          start_copies<tile, chunk + 2>(
              stage + chunk * leading, leading,
              [&](int k) { return other + shape.at(across.position, max(column + k - 1, first)); },
              across.size, end - column + 1);
        },
        [&](const T* stage) {
          if (busy) {
            sum.subtract_product(Operand<T>{stage + quarter_row<T>(), 1, leading},
                                 ScaledOperand<T>{stage + chunk * leading + quarter_column<T>(), d,
                                                  used, conjugated},
                                 chunk);
          }
          used += chunk;
        });
  }
}

/// A tile of the panel is updated where it lies. A tile of the border starts from the children,
/// and is written once.
template <class T>
__device__ __noinline__ void update_tile(const PivotedView<T>& view, const TiledFront& front,
                                         const SharedJob& job, int side, Index number) {
  constexpr int tile = tile_size<T>;
  const FactorView<T>& factor = view.sides[side].factor;
  const UpdateGrid grid(front, job, tile);
  const TilePlace place(number, grid.rows());
  const Index top = grid.top + place.row * tile;
  const Index left = grid.top + place.column * tile;
  const Slice down = {top, min(tile, grid.row_end - top)};
  const Slice across = {left, min(tile, grid.column_end - left)};
  const Index row = top + quarter_row<T>();
  const Index column = left + quarter_column<T>();
  const bool busy = row < grid.row_end && column < grid.column_end && row >= column;

  const bool in_border = job.type == SharedJob::Type::update_border;
  const Index origin = in_border ? front.border_row : 0;
  const Trapezoid& shape = in_border ? front.update : front.panel;
  T* const corner =
      (in_border ? factor.updates : factor.panels) + shape.at(row - origin, column - origin);
  const int leading = shape.leading(column - origin);
  const Index end = job.first + job.pivots;
  Quarter<T> sum;
  const auto each_stored = [&](auto visit) {
    sum.each(grid.row_end - row, grid.column_end - column, [&](int i, int j, T& value) {
      if (column + j >= end) visit(value, corner[i + j * leading]);
    });
  };

  if (busy && in_border) {
    const auto shares = [&](Index at) {
      return Shares(factor.plan, front, front.slice_at(at - origin + front.pivots, strip_size<T>));
    };
    add_children(sum, factor.updates, shares(row), shares(column));
  } else if (busy) {
    each_stored([](T& value, T stored) { value = stored; });
  }
  subtract_pivots(sum, busy, view, front, side, down, across, job.first, end);
  if (busy) each_stored([](T value, T& stored) { stored = value; });
}

}  // namespace sunder::cuda
