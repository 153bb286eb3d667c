/// The resident kernels of the two sweeps. A ticket is a task and a strip of columns; the strips of
/// a task are neighbours, so they find its part of L in the cache.
#include <algorithm>

#include "cuda/column_sweep.cuh"
#include "cuda/runtime.hpp"
#include "cuda/wide_sweep.cuh"

namespace sunder::cuda {
namespace {

template <class Sweep, bool Forward, class T>
__global__ void __launch_bounds__(block_threads, Sweep::resident_blocks)
    sweep_kernel(const __grid_constant__ FactorView<T> factor,
                 const __grid_constant__ SweepLaunch<T> launch) {
  const Team team = whole_block();
  const bool has_output = launch.output.array.data != nullptr;
  for (Index ticket; (ticket = draw_ticket(launch.ticket)) < launch.task_count * launch.strips;) {
    const SweepTask task = launch.tasks[ticket / launch.strips];
    const TiledFront& front = keep_front(factor.plan.fronts + task.front);
    const typename Sweep::Job job = {{factor, launch}, front, task.front, ticket % launch.strips};
    if constexpr (Forward) {
      Index border_tiles = 0;
#pragma unroll 1
      for (Index row = task.first_tile; row < task.first_tile + task.tiles; ++row) {
        Sweep sweep(job, row);
        sweep.forward(row > task.first_tile);
        if (row >= front.pivot_slices(Sweep::tile)) {
          ++border_tiles;
          continue;
        }
        if (task.tiles == 1) {
          team.signal(job.progress(task.front));
        } else if (has_output) {
          team.sync();
        }
        if (has_output) sweep.write_output();
      }
      if (border_tiles > 0) team.signal(job.arrivals(front.parent), border_tiles);
    } else {
      Sweep sweep(job, task.first_tile);
      sweep.backward();
      if (job.read_backward(task.first_tile)) {
        team.signal(job.progress(task.front));
      } else {
        team.sync();
      }
      sweep.write_output();
    }
  }
}

constexpr int copy_side = 32;
constexpr int copy_lines = 8;

/// A square of pivots and columns goes through shared memory, so that both sides are coalesced.
template <class T>
__global__ void __launch_bounds__(copy_side* copy_lines)
    read_input_kernel(const __grid_constant__ FactorView<T> factor,
                      const __grid_constant__ SweepLaunch<T> launch) {
  __shared__ T square[copy_side][copy_side + 1];
  const CallerAccess<T> caller = {factor, launch};
  const Index n = factor.plan.entries.size;
  const Index first_pivot = blockIdx.x * copy_side;
  const bool down = launch.input.array.row_stride == 1;
  for (Offset first = Offset{blockIdx.y} * copy_side; first < launch.columns;
       first += Offset{gridDim.y} * copy_side) {
    for (int line = threadIdx.y; line < copy_side; line += copy_lines) {
      const int i = down ? threadIdx.x : line;
      const int j = down ? line : threadIdx.x;
      if (first_pivot + i >= n || first + j >= launch.columns) continue;
      const Index row = launch.input.rows[first_pivot + i];
      square[i][j] = caller.accept(launch.input.array(row, first + j), row, first + j);
    }
    __syncthreads();
    const Offset column = first + threadIdx.x;
    const Index width = launch.strip_width;
    T* const to = launch.work + (column / width * n + first_pivot) * width + column % width;
    for (int i = threadIdx.y; i < copy_side; i += copy_lines) {
      if (first_pivot + i < n && column < launch.columns) to[i * width] = square[i][threadIdx.x];
    }
    __syncthreads();
  }
}

template <class Sweep, bool Forward, class T>
void launch_sweep(const FactorView<T>& factor, const SweepLaunch<T>& launch, const Card& card,
                  Stream stream) {
  const int blocks =
      std::min(launch.task_count * launch.strips, card.multiprocessors * Sweep::resident_blocks);
  sweep_kernel<Sweep, Forward>
      <<<blocks, block_threads, Sweep::shared_elements * sizeof(T), stream>>>(factor, launch);
  check(cudaGetLastError());
}

}  // namespace

template <class T>
void SweepKernels<T>::prepare() {
  for (const auto kernel :
       {sweep_kernel<WideSweep<T>, true, T>, sweep_kernel<WideSweep<T>, false, T>}) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               WideSweep<T>::shared_elements * sizeof(T)));
  }
}

template <class T>
void SweepKernels<T>::read_input(const FactorView<T>& factor, const SweepLaunch<T>& launch,
                                 Stream stream) {
  const dim3 blocks(ceil_div(factor.plan.entries.size, copy_side),
                    std::min<Offset>(ceil_div(launch.columns, copy_side), 1024));
  read_input_kernel<<<blocks, dim3(copy_side, copy_lines), 0, stream>>>(factor, launch);
  check(cudaGetLastError());
}

template <class T>
void SweepKernels<T>::forward(const FactorView<T>& factor, const SweepLaunch<T>& launch,
                              const Card& card, Stream stream) {
  if (launch.strip_width == 1) {
    launch_sweep<ColumnSweep<T>, true>(factor, launch, card, stream);
  } else {
    launch_sweep<WideSweep<T>, true>(factor, launch, card, stream);
  }
}

template <class T>
void SweepKernels<T>::backward(const FactorView<T>& factor, const SweepLaunch<T>& launch,
                               const Card& card, Stream stream) {
  if (launch.strip_width == 1) {
    launch_sweep<ColumnSweep<T>, false>(factor, launch, card, stream);
  } else {
    launch_sweep<WideSweep<T>, false>(factor, launch, card, stream);
  }
}

#define SUNDER_INSTANTIATE(T) template struct SweepKernels<T>;
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
