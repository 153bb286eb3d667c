/// A tile row of a sweep for one column. Its cost is latency, so a tile of L is loaded into
/// registers before the wait for the vector that it multiplies.
#pragma once

#include "cuda/sweep_job.cuh"

namespace sunder::cuda {

template <class T>
class ColumnSweep {
 public:
  static constexpr int tile = tile_size<T>;
  static constexpr int resident_blocks = 4;
  /// The solved rows, two vectors that take turns as operands, and the inverse.
  static constexpr int shared_elements = 3 * tile + triangle_elements<T>;
  using Job = SweepJob<T, 1>;

  __device__ __forceinline__ ColumnSweep(const Job& job, Index row)
      : job_(job), row_(row), rows_(job.front.slice(row, tile)) {}

  /// With `in_step`, this block has just solved the front's only pivot tile.
  __device__ __forceinline__ void forward(bool in_step) {
    const TiledFront& front = job_.front;
    const Index pivot_tiles = front.pivot_slices(tile);
    if (row_ < pivot_tiles) start_pivot_tile();
    const auto load_column = [&](Index column) {
      const Lines<T> lines = panel_lines(job_.factor, front, rows_.position, column * tile);
      load(lines.first, 1, lines.leading, min(tile, front.pivots - column * tile));
    };
    const Index end = front.open ? 0 : min(row_, pivot_tiles);
    if (end > 0) load_column(0);
    if (front.children > 0) {
      add_vectors(in_step ? 0 : front.awaited_in_sweep);
    } else {
      __syncthreads();
    }

    Index* const progress = job_.progress(job_.f);
    Index ready = in_step ? 1 : 0;
    for (Index column = 0; column < end; ++column) {
      if (column > 0) load_column(column);
      if (column >= ready) ready = wait_for_progress(progress, progress, column + 1);
      const Index k = column * tile + threadIdx.x;
      subtract<false>(column, threadIdx.x < tile && k < front.pivots ? *job_.own_work(k) : T{});
    }
    if (row_ < pivot_tiles) {
      solve_diagonal<false>();
    } else {
      reduce([&](int i, T value) { *job_.own_vector(rows_.position + i) = value; });
    }
  }

  __device__ __forceinline__ void backward() {
    const TiledFront& front = job_.front;
    start_pivot_tile();
    const Index pivot_tiles = front.pivot_slices(tile);
    const Index tiles = front.open ? 0 : front.slices(tile);
    Index* const progress = job_.progress(job_.f);
    Index ready = 0;
    for (Index next = tiles - 1; next > row_; --next) {
      const Slice below = front.slice(next, tile);
      const bool reads = threadIdx.x < below.size;
      Index pivot = front.first_pivot + below.position + threadIdx.x;
      if (next >= pivot_tiles && reads) {
        pivot = __ldg(job_.border() + below.position - front.pivots + threadIdx.x);
      }
      const Lines<T> lines = panel_lines(job_.factor, front, below.position, rows_.position);
      load(lines.first, lines.leading, 1, below.size);
      if (next < pivot_tiles) {
        const Index needed = pivot_tiles - next;
        if (ready < needed) ready = wait_for_progress(progress, progress, needed);
      } else if (next == tiles - 1) {
        job_.wait_for_ancestors();
      }
      subtract<true>(next, reads ? *job_.work(pivot) : T{});
    }
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      if (!job_.pivoted() || term(0) != 0 || row(i) >= rows_.size) continue;
      if (const T* solved = job_.solved_above(rows_.position + row(i))) sum_[i] += *solved;
    }
    solve_diagonal<true>();
  }

  __device__ __forceinline__ void write_output() const {
    if (threadIdx.x >= rows_.size) return;
    const Index pivot = job_.front.first_pivot + rows_.position + threadIdx.x;
    job_.write(dynamic_shared<T>()[threadIdx.x], __ldg(job_.launch.output.rows + pivot),
               job_.first_column(), job_.spoiled());
  }

 private:
  /// Four lanes share the sum of a row, each with every fourth term.
  static constexpr int sharers = 4;
  static constexpr int rows_at_once = block_threads / sharers;
  static constexpr int own_rows = tile / rows_at_once;
  static constexpr int own_terms = tile / sharers;

  static __device__ __forceinline__ int row(int i) {
    return i * rows_at_once + threadIdx.x / sharers;
  }
  static __device__ __forceinline__ int term(int k) { return k * sharers + threadIdx.x % sharers; }
  static __device__ __forceinline__ T* operand(Index turn) {
    return dynamic_shared<T>() + (1 + turn % 2) * tile;
  }

  __device__ __forceinline__ void start_pivot_tile() {
    if (!job_.front.open) {
      const StoredInverse<T> stored(job_.factor, job_.front, rows_);
      stored.start_copy_to(dynamic_shared<T>() + 3 * tile, rows_.size);
      substitute_ = *stored.substitute != 0;
    }
    const CallerColumns<const T>& input = job_.launch.input;
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      if (term(0) != 0 || row(i) >= rows_.size) continue;
      const Index pivot = job_.front.first_pivot + rows_.position + row(i);
      if (input.array.data == nullptr) {
        sum_[i] = *job_.work(pivot);
      } else {
        const Index at = __ldg(input.rows + pivot);
        if (at != none)
          sum_[i] = job_.accept(input.array(at, job_.first_column()), at, job_.first_column());
      }
    }
  }

  /// The sharers of a row take the children in turn. Each finds its first term before the wait.
  __device__ __forceinline__ void add_vectors(Index awaited) {
    typename Job::Handed handed[own_rows];
    const T* first[own_rows] = {};
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      if (row(i) < rows_.size) handed[i] = job_.handed(rows_.position + row(i));
    }
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      const Shares shares = handed[i].shares;
      if (term(0) < shares.end - shares.next)
        first[i] = job_.term_of(shares.next[term(0)], handed[i].row);
      if (term(0) == 0 && handed[i].slot != none) first[i] = job_.work(handed[i].slot);
    }
    whole_block().wait(job_.arrivals(job_.f), awaited);
    T terms[own_rows];
#pragma unroll
    for (int i = 0; i < own_rows; ++i) terms[i] = first[i] == nullptr ? T{} : *first[i];
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      const Shares shares = handed[i].shares;
      sum_[i] += terms[i];
#pragma unroll 2
      for (int k = term(1); k < shares.end - shares.next; k += sharers) {
        if (const T* number = job_.term_of(shares.next[k], handed[i].row)) sum_[i] += *number;
      }
    }
  }

  __device__ __forceinline__ void load(const T* corner, Offset stride, Offset term_stride,
                                       int terms) {
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      const T* const line = corner + row(i) * stride + term(0) * term_stride;
      const int own = row(i) < rows_.size ? terms : 0;
#pragma unroll
      for (int k = 0; k < own_terms; ++k) {
        entries_[i][k] = term(k) < own ? line[k * sharers * term_stride] : T{};
      }
    }
  }

  /// The sums lose the loaded tile times a vector, of which thread k brings element k.
  template <bool Conjugated>
  __device__ __forceinline__ void subtract(Index turn, T element) {
    T* const vector = operand(turn);
    if (threadIdx.x < tile) vector[threadIdx.x] = element;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < own_terms; ++k) {
#pragma unroll
      for (int i = 0; i < own_rows; ++i) {
        sum_[i] = multiply_add(-conjugate_if(Conjugated, entries_[i][k]), vector[term(k)], sum_[i]);
      }
    }
  }

  /// Calls `use(row, its whole sum)` in one thread for each row.
  template <class Use>
  __device__ __forceinline__ void reduce(Use use) {
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      const T whole = sum_of_lanes<sharers>(sum_[i]);
      if (term(0) == 0 && row(i) < rows_.size) use(row(i), whole);
    }
  }

  /// By one warp, whose lanes own the rows in turn.
  template <bool Adjoint>
  __device__ __forceinline__ void substitute(const Triangle<T>& l, T* x) const {
    constexpr int parts = tile / warp_threads;
    static_assert(parts <= 2);
    const int last = rows_.size - 1;
    T own[parts];
    RealPart<T> reciprocals[parts];
#pragma unroll
    for (int p = 0; p < parts; ++p) {
      const int i = min(p * warp_threads + lane(), last);
      own[p] = x[i];
      reciprocals[p] = 1 / real_part(l(i, i));
    }
    __syncwarp();
#pragma unroll 4
    for (int done = 0; done <= last; ++done) {
      const int k = Adjoint ? last - done : done;
      const T offered =
          k < warp_threads ? own[0] * reciprocals[0] : own[parts - 1] * reciprocals[parts - 1];
      const T solved = from_lane(offered, k % warp_threads);
#pragma unroll
      for (int p = 0; p < parts; ++p) {
        const int i = p * warp_threads + lane();
        const T entry = Adjoint ? conjugate(l(k, min(i, k))) : l(min(max(i, k), last), k);
        if (Adjoint ? i < k : i > k) own[p] = multiply_add(-entry, solved, own[p]);
      }
    }
#pragma unroll
    for (int p = 0; p < parts; ++p) {
      const int i = p * warp_threads + lane();
      if (i <= last) x[i] = own[p] * reciprocals[p];
    }
  }

  /// Leaves the solved rows in the work array and at the start of shared memory.
  template <bool Adjoint>
  __device__ __forceinline__ void solve_diagonal() {
    T* const x = dynamic_shared<T>();
    if (job_.front.open) {
      return reduce([&](int i, T value) { *job_.own_work(rows_.position + i) = x[i] = value; });
    }
    const Triangle<T> triangle = {x + 3 * tile, chunk_leading, true};
    // This turn follows that of the last product.
    T* const right_side = substitute_ ? x : operand(row_);
    reduce([&](int i, T value) { right_side[i] = value; });
    wait_for_copies();
    T* const work = job_.own_work(rows_.position);
    if (substitute_) {
      if (warp() == 0) substitute<Adjoint>(triangle, x);
      __syncthreads();
      if (threadIdx.x < rows_.size) work[threadIdx.x] = x[threadIdx.x];
      return;
    }
#pragma unroll
    for (int i = 0; i < own_rows; ++i) {
      sum_[i] = T{};
#pragma unroll
      for (int k = 0; k < own_terms; ++k) {
        const int lower = Adjoint ? term(k) : row(i);
        const int upper = Adjoint ? row(i) : term(k);
        if (lower >= rows_.size || upper > lower) continue;
        sum_[i] = multiply_add(conjugate_if(Adjoint, triangle(lower, upper)), right_side[term(k)],
                               sum_[i]);
      }
    }
    reduce([&](int i, T value) { work[i] = x[i] = value; });
  }

  const Job& job_;
  Index row_;
  Slice rows_;
  bool substitute_ = false;
  T sum_[own_rows] = {};
  T entries_[own_rows][own_terms];
};

}  // namespace sunder::cuda
