/// One tile of a front, left-looking: it stays in registers from its assembly through all its
/// products, and is written once.
#pragma once

#include "cuda/assemble.cuh"
#include "cuda/panel.cuh"

namespace sunder::cuda {

/// A tile, a packed triangle and its reciprocals.
template <class T>
inline constexpr int tile_task_elements = tile_elements<T> + triangle_elements<T> + tile_size<T>;

template <class T>
class FrontTile {
 public:
  __device__ __forceinline__ FrontTile(const FactorView<T>& factor, const FactorLaunch& launch,
                                       Index f, Index row, Index column)
      : factor_(factor),
        launch_(launch),
        front_(keep_front(factor.plan.fronts + f)),
        f_(f),
        row_(row),
        column_(column),
        down_(front_.slice(row, tile)),
        across_(front_.slice(column, tile)) {}

  __device__ __forceinline__ void run(FactorTask::Type type) {
    Index first_product = 0;
    if (type == FactorTask::Type::resume_tile) {
      each_stored([](T& value, const T& stored) { value = stored; });
      first_product = (across_.position & -front_.panel.width()) / tile;
    } else {
      assemble();
    }
    const bool whole = type != FactorTask::Type::assemble_tile;
    if (whole) subtract_products(first_product, min(column_, front_.pivot_slices(tile)));
    if (whole && in_panel()) {
      finish_panel_tile();
    } else {
      each_stored([](const T& value, T& stored) { stored = value; });
      if (whole) whole_block().signal(launch_.arrivals + front_.parent);
    }
  }

 private:
  static constexpr int tile = tile_size<T>;
  static constexpr int leading = tile_leading<T>;

  __device__ __forceinline__ bool in_panel() const { return across_.position < front_.pivots; }
  __device__ __forceinline__ Index* progress(Index row) const {
    return launch_.progress + front_.first_counter + row;
  }
  /// Whether this warp's quarter holds any of the front's lower triangle.
  __device__ __forceinline__ bool busy() const {
    return quarter_row<T>() < down_.size && quarter_column<T>() < across_.size &&
           (row_ != column_ || quarter_row<T>() >= quarter_column<T>());
  }

  /// Calls `visit(element, the same element of a column-major tile)`.
  template <class Visit>
  __device__ __forceinline__ void each_beside(T* corner, int stride, Visit visit) {
    if (!busy()) return;
    corner += quarter_row<T>() + quarter_column<T>() * stride;
    sum_.each(down_.size - quarter_row<T>(), across_.size - quarter_column<T>(),
              [&](int i, int j, T& value) { visit(value, corner[i + j * stride]); });
  }

  template <class Visit>
  __device__ __forceinline__ void each_stored(Visit visit) {
    const Trapezoid& shape = in_panel() ? front_.panel : front_.update;
    const Index row =
        in_panel() ? front_.panel_row(down_.position) : down_.position - front_.pivots;
    const Index column = in_panel() ? across_.position : across_.position - front_.pivots;
    T* const arena = in_panel() ? factor_.panels : factor_.updates;
    each_beside(arena + shape.at(row, column), shape.leading(column), visit);
  }

  __device__ __forceinline__ void assemble() {
    if (in_panel()) {
      T* const shared = dynamic_shared<T>();
      each_beside(shared, leading, [](T, T& entry) { entry = T{}; });
      __syncthreads();
      place_entries(whole_block(), factor_, front_, down_, across_, shared, leading);
      __syncthreads();
      each_beside(shared, leading, [](T& value, T entry) { value = entry; });
    }
    const auto shares = [&](Slice slice, int offset) {
      const Index position = slice.position + (busy() ? offset : 0);
      return Shares(factor_.plan, front_, front_.slice_at(position, strip_size<T>));
    };
    const Shares rows = shares(down_, quarter_row<T>());
    const Shares columns = shares(across_, quarter_column<T>());
    whole_block().wait(launch_.arrivals + f_, front_.awaited_in_factor);
    if (busy()) add_children(sum_, factor_.updates, rows, columns);
  }

  /// Takes tile columns as they become ready, always in rising order, so timing changes no bit.
  __device__ __forceinline__ void subtract_products(Index done, Index end) {
    const int other_operand = row_ == column_ ? 0 : operand_elements<T>;
    const Index row_distance =
        front_.panel_row(down_.position) - front_.panel_row(across_.position);
    const bool multiplies = busy();
    while (done < end) {
      const Index ready = min(end, wait_for_progress(progress(row_), progress(column_), done + 1));
      const Index first = done * tile;
      const Index depth = min(ready * tile, front_.pivots) - first;
      run_pipeline<T>(
          ceil_div(depth, chunk),
          [&](int number, T* stage) {
            const Lines<T> lines =
                panel_lines(factor_, front_, down_.position, first + number * chunk);
            const int left = depth - number * chunk;
            start_copies<tile, chunk>(stage, leading, lines, down_.size, left);
            if (other_operand == 0) return;
            start_copies<tile, chunk>(stage + other_operand, leading,
                                      Lines<T>{lines.first - row_distance, lines.leading},
                                      across_.size, left);
          },
          [&](const T* stage) {
            if (!multiplies) return;
            sum_.subtract_product(
                Operand<T>{stage + quarter_row<T>(), 1, leading},
                Operand<T, true>{stage + other_operand + quarter_column<T>(), 1, leading}, chunk);
          });
      done = ready;
    }
  }

  /// A diagonal tile is factored and published, and then inverted by the solve that the tiles below
  /// it run on their own rows.
  __device__ __forceinline__ void finish_panel_tile() {
    const Team team = whole_block();
    const bool diagonal = row_ == column_;
    const int pivots = across_.size;
    const SharedRows<T> x = {dynamic_shared<T>(), leading, down_.size};
    T* const packed = x.data + tile_elements<T>;
    auto* const reciprocals = reinterpret_cast<RealPart<T>*>(packed + triangle_elements<T>);
    const auto publish = [&] {
      const Lines<T> lines = panel_lines(factor_, front_, down_.position, across_.position);
      each_element(team, x.rows, pivots, [&](int i, int j) {
        const_cast<T*>(lines(j))[i] = diagonal && j > i ? T{} : x(i, j);
      });
      team.signal(progress(row_));
    };

    each_beside(x.data, leading, [](T value, T& entry) { entry = value; });
    team.wait(progress(column_), diagonal ? 0 : column_ + 1);
    if (diagonal) {
      factor_panel(team, factor_, front_.first_pivot + across_.position, x, pivots, reciprocals);
      publish();
      set_identity(team, x);
    }
    const Triangle<T> l = start_triangle(
        packed, panel_lines(factor_, front_, across_.position, across_.position), pivots);
    wait_for_copies();
    if (threadIdx.x < pivots) reciprocals[threadIdx.x] = 1 / real_part(l(threadIdx.x, threadIdx.x));
    team.sync();
    solve_rows(team, x, l, pivots, reciprocals);
    if (diagonal) {
      store_inverse(team, x, l, reciprocals, StoredInverse<T>(factor_, front_, across_));
    } else {
      publish();
    }
  }

  const FactorView<T>& factor_;
  const FactorLaunch& launch_;
  const TiledFront& front_;
  Index f_;
  Index row_;
  Index column_;
  Slice down_;
  Slice across_;
  Quarter<T> sum_;
};

}  // namespace sunder::cuda
