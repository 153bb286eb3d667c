/// Moves the caller's columns without solving.
#include <algorithm>

#include "cuda/runtime.hpp"
#include "cuda/sweep_job.cuh"

namespace sunder::cuda {
namespace {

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

template <class T>
__global__ void copy_kernel(const __grid_constant__ FactorView<T> factor,
                            const __grid_constant__ SweepLaunch<T> launch) {
  const CallerAccess<T> caller = {factor, launch};
  const Index n = factor.plan.entries.size;
  const Offset element = Offset{blockIdx.x} * blockDim.x + threadIdx.x;
  if (element >= n * launch.columns) return;
  const bool down = launch.output.array.row_stride == 1;
  const auto row = static_cast<Index>(down ? element % n : element / launch.columns);
  const Offset column = down ? element / n : element % launch.columns;
  caller.write(caller.accept(launch.input.array(row, column), row, column), row, column,
               caller.spoiled());
}

}  // namespace

template <class T>
void read_input(const FactorView<T>& factor, const SweepLaunch<T>& launch, Stream stream) {
  const dim3 blocks(ceil_div(factor.plan.entries.size, copy_side),
                    std::min<Offset>(ceil_div(launch.columns, copy_side), 1024));
  read_input_kernel<<<blocks, dim3(copy_side, copy_lines), 0, stream>>>(factor, launch);
  check(cudaGetLastError());
}

template <class T>
void copy_columns(const FactorView<T>& factor, const SweepLaunch<T>& launch, Stream stream) {
  const Offset blocks = ceil_div(factor.plan.entries.size * launch.columns, block_threads);
  copy_kernel<<<blocks, block_threads, 0, stream>>>(factor, launch);
  check(cudaGetLastError());
}

#define SUNDER_INSTANTIATE(T)                                                    \
  template void read_input(const FactorView<T>&, const SweepLaunch<T>&, Stream); \
  template void copy_columns(const FactorView<T>&, const SweepLaunch<T>&, Stream);
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
