/// A tile row of a sweep for a strip of many columns: matrix products, summed in registers.
#pragma once

#include <limits>

#include "cuda/sweep_job.cuh"

namespace sunder::cuda {

template <class T>
class WideSweep {
 public:
  static constexpr int tile = tile_size<T>;
  static constexpr int resident_blocks = 3;
  static constexpr int shared_elements =
      std::max(tile_elements<T> + triangle_elements<T>, pipeline_stages* stage_elements<T>);
  using Job = SweepJob<T, tile>;

  __device__ __forceinline__ WideSweep(const Job& job, Index row)
      : job_(job), row_(row), rows_(job.front.slice(row, tile)), columns_(job.columns()) {}

  /// With `in_step`, this block has just solved the front's only pivot tile.
  __device__ __forceinline__ void forward(bool in_step) {
    const TiledFront& front = job_.front;
    const Index pivot_tiles = front.pivot_slices(tile);
    if (row_ < pivot_tiles) read_right_side();
    const Index awaited = in_step ? 0 : front.awaited_in_sweep;
    if (front.children == 0) {
      __syncthreads();
    } else if (job_.pivoted() && row_ < pivot_tiles) {
      add_vectors_by_origin(awaited);
    } else {
      const Index position = rows_.position + (busy() ? quarter_row<T>() : 0);
      const Shares shares(job_.factor.plan, front, front.slice_at(position, strip_size<T>));
      whole_block().wait(job_.arrivals(job_.f), awaited);
      if (busy()) add_vectors(shares, [&](int i) { return sum_.row(i); });
    }

    const Index end = front.open ? 0 : min(row_, pivot_tiles);
    Index* const progress = job_.progress(job_.f);
    for (Index done = 0; done < end;) {
      const Index ready = in_step ? end : min(end, wait_for_progress(progress, progress, done + 1));
      subtract_solved(done * tile, min(ready * tile, front.pivots));
      done = ready;
    }
    if (row_ < pivot_tiles) {
      solve_diagonal<false>();
      store_work();
    } else {
      each_beside(job_.own_vector(rows_.position), tile, [](T value, T& to) { to = value; });
    }
  }

  __device__ __forceinline__ void backward() {
    const TiledFront& front = job_.front;
    read_right_side();
    __shared__ Index border[border_batch];
    for (Index first = 0; first < front.border; first += border_batch) {
      const Index count = min(border_batch, front.border - first);
      for (int k = threadIdx.x; k < count; k += block_threads) {
        border[k] = __ldg(job_.border() + first + k);
      }
      if (first == 0) {
        job_.wait_for_ancestors();
      } else {
        __syncthreads();
      }
      subtract_below(front.pivots + first, count, [&](int k) { return job_.work(border[k]); });
    }

    if (delays_) {
      add_rows([&](int i) {
        const int row = quarter_row<T>() + sum_.row(i);
        return row < rows_.size ? job_.solved_above(rows_.position + row) : nullptr;
      });
    }

    const Index pivot_tiles = front.pivot_slices(tile);
    const Index end = front.open ? 0 : pivot_tiles - 1 - row_;
    Index* const progress = job_.progress(job_.f);
    for (Index done = 0; done < end;) {
      const Index ready = min(end, wait_for_progress(progress, progress, done + 1));
      const Index first = (pivot_tiles - ready) * tile;
      subtract_below(first, min((pivot_tiles - done) * tile, front.pivots) - first,
                     Lines<T>{job_.own_work(first), tile});
      done = ready;
    }
    solve_diagonal<true>();
    if (job_.read_backward(row_)) store_work();
  }

  /// Writes a solved pivot tile to the caller's array, along whichever axis is contiguous there.
  __device__ __forceinline__ void write_output() const {
    const CallerColumns<T>& output = job_.launch.output;
    const Index* rows = output.rows + job_.front.first_pivot + rows_.position;
    const T* const x = dynamic_shared<T>();
    const bool spoiled = job_.spoiled();
    const int along = threadIdx.x % tile;
    constexpr int step = block_threads / tile;
    if (output.array.row_stride == 1) {
      if (along >= rows_.size) return;
      const Index row = __ldg(rows + along);
#pragma unroll 4
      for (int j = threadIdx.x / tile; j < columns_; j += step) {
        job_.write(x[along * leading + j], row, job_.first_column() + j, spoiled);
      }
    } else {
      __shared__ Index staged[tile];
      if (threadIdx.x < rows_.size) staged[threadIdx.x] = __ldg(rows + threadIdx.x);
      __syncthreads();
      if (along >= columns_) return;
#pragma unroll 4
      for (int i = threadIdx.x / tile; i < rows_.size; i += step) {
        job_.write(x[i * leading + along], staged[i], job_.first_column() + along, spoiled);
      }
    }
  }

 private:
  static constexpr int leading = tile_leading<T>;
  static constexpr int border_batch = 256;

  __device__ __forceinline__ bool busy() const {
    return quarter_row<T>() < rows_.size && quarter_column<T>() < columns_;
  }
  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) {
    sum_.each(rows_.size - quarter_row<T>(), columns_ - quarter_column<T>(), visit);
  }
  /// Calls `visit(element, the same element of a row-major tile)`.
  template <class Visit>
  __device__ __forceinline__ void each_beside(T* corner, int stride, Visit visit) {
    corner += quarter_row<T>() * stride + quarter_column<T>();
    each([&](int i, int j, T& value) { visit(value, corner[i * stride + j]); });
  }

  __device__ __forceinline__ void read_right_side() {
    const CallerColumns<const T>& input = job_.launch.input;
    if (input.array.data == nullptr) {
      each_beside(job_.own_work(rows_.position), tile, [](T& value, T stored) { value = stored; });
      return;
    }
    const Index* rows = input.rows + job_.front.first_pivot + rows_.position + quarter_row<T>();
    const Offset first_column = job_.first_column() + quarter_column<T>();
    each([&](int i, int j, T& value) {
      const Index row = __ldg(rows + i);
      delays_ |= row == none;
      if (row != none) value = input.array(row, first_column + j);
    });
    bool finite = true;
    each([&](int, int, T value) { finite &= is_finite(value); });
    if (finite && !job_.launch.conjugated) return;
    each([&](int i, int j, T& value) { value = job_.accept(value, rows[i], first_column + j); });
  }

  /// Each of the thread's rows gains the numbers at `numbers(i)`, unless that is null.
  template <class Numbers>
  __device__ __forceinline__ void add_rows(Numbers numbers) {
    const T* from[Quarter<T>::own_rows];
#pragma unroll
    for (int i = 0; i < sum_.own_rows; ++i) from[i] = numbers(i);
    // All loads are issued before the first sum waits for one.
    PlainQuarter<T> part;
#pragma unroll
    for (int i = 0; i < sum_.own_rows; ++i) {
#pragma unroll
      for (int j = 0; j < sum_.own_columns; ++j) {
        const int column = quarter_column<T>() + sum_.column(j);
        if (from[i] != nullptr && column < columns_) part.value[i][j] = from[i][column];
      }
    }
    sum_ += part;
  }

  /// `place(i)` is where one of the thread's rows lies in the strip of `shares`, or `none`.
  template <class Place>
  __device__ __forceinline__ void add_vectors(Shares shares, Place place) {
    for (; shares.next != shares.end; ++shares.next) {
      const ChildShare share = *shares.next;
      add_rows([&](int i) { return place(i) == none ? nullptr : job_.term_of(share, place(i)); });
    }
  }

  /// Pivoting has moved the rows, so the warp takes each planned strip that it has any of.
  __device__ __forceinline__ void add_vectors_by_origin(Index awaited) {
    constexpr int size = strip_size<T>;
    constexpr Index absent = std::numeric_limits<Index>::max();
    const Slots& slots = job_.launch.slots;
    const Offset first_strip = __ldg(&slots.planned[job_.f].first_strip);
    Index origins[Quarter<T>::own_rows];
    bool arrived = false;
#pragma unroll
    for (int i = 0; i < sum_.own_rows; ++i) {
      const int row = quarter_row<T>() + sum_.row(i);
      origins[i] = row < rows_.size && busy()
                       ? slots.origins[job_.front.first_pivot + rows_.position + row]
                       : absent;
      arrived |= origins[i] < 0;
    }
    Index strip = -1;
    const auto next_shares = [&] {
      Index least = absent;
#pragma unroll
      for (const Index origin : origins) {
        if (origin >= (strip + 1) * size) least = min(least, origin);
      }
      for (int distance = 4; distance < warp_threads; distance *= 2) {
        least = min(least, from_lane(least, lane() ^ distance));
      }
      strip = least == absent ? none : least / size;
      return strip == none ? Shares() : Shares(job_.factor.plan, first_strip + strip);
    };
    Shares shares = next_shares();
    whole_block().wait(job_.arrivals(job_.f), awaited);
    for (; strip != none; shares = next_shares()) {
      add_vectors(shares, [&](int i) {
        return origins[i] >= 0 && origins[i] / size == strip ? origins[i] % size : none;
      });
    }
    if (!arrived) return;
    add_rows([&](int i) { return origins[i] < 0 ? job_.work(-1 - origins[i]) : nullptr; });
  }

  /// The sum loses L(rows, first:end)·Y(first:end).
  __device__ __forceinline__ void subtract_solved(Index first, Index end) {
    const bool multiplies = busy();
    run_pipeline<T>(
        ceil_div(end - first, chunk),
        [&](int number, T* stage) {
          const Index column = first + number * chunk;
          start_copies<tile, chunk>(stage, leading,
                                    panel_lines(job_.factor, job_.front, rows_.position, column),
                                    rows_.size, end - column);
          start_copies<tile, chunk>(stage + operand_elements<T>, leading,
                                    Lines<T>{job_.own_work(column), tile}, columns_, end - column);
        },
        [&](const T* stage) {
          if (!multiplies) return;
          sum_.subtract_product(
              Operand<T>{stage + quarter_row<T>(), 1, leading},
              Operand<T>{stage + operand_elements<T> + quarter_column<T>(), 1, leading}, chunk);
        });
  }

  /// The sum loses L(first:first + count, rows)ᴴ·X, whose row k is `solved(k)`. Chunks go from the
  /// last to the first, as the tiles that hold them are solved.
  template <class Solved>
  __device__ __forceinline__ void subtract_below(Index first, Index count, Solved solved) {
    const bool multiplies = busy();
    const Lines<T> lines = panel_lines(job_.factor, job_.front, first, rows_.position);
    const int chunks = ceil_div(count, chunk);
    run_pipeline<T>(
        chunks,
        [&](int number, T* stage) {
          const int row = (chunks - 1 - number) * chunk;
          start_copies<chunk, tile>(stage, chunk_leading,
                                    Lines<T>{lines.first + row, lines.leading}, count - row,
                                    rows_.size);
          start_copies<tile, chunk>(
              stage + operand_elements<T>, leading, [&](int k) { return solved(row + k); },
              columns_, count - row);
        },
        [&](const T* stage) {
          if (!multiplies) return;
          sum_.subtract_product(
              Operand<T, true>{stage + quarter_row<T>() * chunk_leading, chunk_leading, 1},
              Operand<T>{stage + operand_elements<T> + quarter_column<T>(), 1, leading}, chunk);
        });
  }

  /// Leaves the solved tile in shared memory, row-major.
  template <bool Adjoint>
  __device__ __forceinline__ void solve_diagonal() {
    T* const x = dynamic_shared<T>();
    const bool open = job_.front.open;
    const StoredInverse<T> stored(job_.factor, job_.front, rows_);
    const Triangle<T> triangle = stored.start_copy_to(x + tile_elements<T>, open ? 0 : rows_.size);
    const bool substitute = !open && *stored.substitute != 0;
    // Past the tile's rows and columns the sum holds zeros, which pad the products.
    sum_.each(strip_size<T>, strip_size<T>, [&](int i, int j, T value) {
      x[(quarter_row<T>() + i) * leading + quarter_column<T>() + j] = value;
    });
    wait_for_copies();
    if (open) return;
    if (!substitute) {
      multiply_by_inverse<Adjoint>(triangle, x);
    } else {
      substitute_by_chunks<Adjoint>(triangle, x);
    }
    __syncthreads();
  }

  /// In place: each warp has its own columns, and replaces a chunk of rows after its last use.
  template <bool Adjoint>
  __device__ __forceinline__ void multiply_by_inverse(const Triangle<T>& inverse, T* x) const {
    constexpr int width = tile / block_warps;
    if (warp() * width >= columns_) return;
    x += warp() * width;
    const int end = round_up(rows_.size, chunk);
    for (int done = 0; done < end; done += chunk) {
      const int row = Adjoint ? done : end - chunk - done;
      Fragment<T, chunk, width> product;
      if constexpr (Adjoint) {
        for (int k = row; k < end; k += chunk) {
          product.add_product(
              Operand<T, true>{inverse.rows_from(k) + row * chunk_leading, chunk_leading, 1},
              Operand<T>{x + k * leading, 1, leading}, chunk);
        }
      } else {
        product.add_product(Operand<T>{inverse.rows_from(row), 1, chunk_leading},
                            Operand<T>{x, 1, leading}, row + chunk);
      }
      __syncwarp();
      product.each(chunk, width,
                   [&](int i, int j, T value) { x[(row + i) * leading + j] = value; });
    }
  }

  /// Each warp has its own columns. A chunk of rows loses its product with those that are solved,
  /// and then a lane solves each column of it.
  template <bool Adjoint>
  __device__ __forceinline__ void substitute_by_chunks(const Triangle<T>& l, T* x) const {
    constexpr int width = tile / block_warps;
    if (warp() * width >= columns_) return;
    x += warp() * width;
    const int end = round_up(rows_.size, chunk);
#pragma unroll 1
    for (int done = 0; done < end; done += chunk) {
      const int row = Adjoint ? end - chunk - done : done;
      Fragment<T, chunk, width> sum;
      sum.each(chunk, width, [&](int i, int j, T& value) { value = x[(row + i) * leading + j]; });
      for (int k = Adjoint ? row + chunk : 0; k < (Adjoint ? end : row); k += chunk) {
        const Operand<T, Adjoint> entries =
            Adjoint ? Operand<T, Adjoint>{l.rows_from(k) + row * chunk_leading, chunk_leading, 1}
                    : Operand<T, Adjoint>{l.rows_from(row) + k * chunk_leading, 1, chunk_leading};
        sum.subtract_product(entries, Operand<T>{x + k * leading, 1, leading}, chunk);
      }
      sum.each(chunk, width, [&](int i, int j, T value) { x[(row + i) * leading + j] = value; });
      __syncwarp();

      const T* const block = l.rows_from(row) + row * chunk_leading;
      const int own = lane() % chunk;
      const RealPart<T> reciprocal =
          row + own < rows_.size ? 1 / real_part(block[own * (chunk_leading + 1)]) : 0;
      T* const column = x + row * leading + lane() % width;
      T value[chunk];
#pragma unroll
      for (int i = 0; i < chunk; ++i) value[i] = column[i * leading];
#pragma unroll
      for (int step = 0; step < chunk; ++step) {
        const int k = Adjoint ? chunk - 1 - step : step;
        value[k] = value[k] * from_lane(reciprocal, k);
#pragma unroll
        for (int i = Adjoint ? 0 : k + 1; i < (Adjoint ? k : chunk); ++i) {
          const T entry =
              Adjoint ? conjugate(block[k + i * chunk_leading]) : block[i + k * chunk_leading];
          value[i] = multiply_add(-entry, value[k], value[i]);
        }
      }
      __syncwarp();
#pragma unroll
      for (int i = 0; i < chunk; ++i) {
        if (lane() < width) column[i * leading] = value[i];
      }
      __syncwarp();
    }
  }

  __device__ __forceinline__ void store_work() const {
    constexpr int piece = 16 / sizeof(T);
    constexpr int pieces = tile / piece;
    const int column = threadIdx.x % pieces * piece;
    if (column >= columns_) return;
    T* const to = job_.own_work(rows_.position) + column;
    const T* const from = dynamic_shared<T>() + column;
#pragma unroll 4
    for (int i = threadIdx.x / pieces; i < rows_.size; i += block_threads / pieces) {
      *reinterpret_cast<int4*>(to + i * tile) = *reinterpret_cast<const int4*>(from + i * leading);
    }
  }

  const Job& job_;
  Index row_;
  Slice rows_;
  int columns_;
  /// One of the thread's rows was delayed.
  bool delays_ = false;
  Quarter<T> sum_;
};

}  // namespace sunder::cuda
