/// The lanes of a group share the terms of a row.
#include <algorithm>

#include "cuda/residual_kernels.hpp"
#include "cuda/team.cuh"

namespace sunder::cuda {
namespace {

/// Blocks keep their maxima over all their rows, so no more start than a large card holds.
constexpr Offset most_blocks = 2048;

/// The result is in all lanes of the group. All lanes of the warp call it together.
template <class W, int Lanes>
__device__ __forceinline__ RowSums group_sums(const Product& product, Offset begin, Offset end) {
  const RowSums own = product.range<W>(begin + lane() % Lanes, end, 0, Lanes);
  return {sum_of_lanes<Lanes>(as<W>(own.product)), sum_of_lanes<Lanes>(own.bound),
          sum_of_lanes<Lanes>(own.norm)};
}

template <class W>
__global__ void __launch_bounds__(block_threads)
    part_kernel(const __grid_constant__ Product product) {
  const Offset part = Offset{blockIdx.x} * block_warps + warp();
  if (part >= product.pattern.parts) return;
  const RowSums sums = group_sums<W, warp_threads>(product, product.pattern.part_begin[part],
                                                   product.pattern.part_end[part]);
  if (lane() == 0) product.part_sums[part] = sums;
}

/// One atomic for each norm of the block.
__device__ __forceinline__ void raise_norms(ColumnNorms& shared, const ColumnNorms& own) {
  constexpr int count = sizeof(ColumnNorms) / sizeof(LargestSize);
  __shared__ unsigned long long largest[block_warps][count];
  unsigned long long bits[count];
  memcpy(bits, &own, sizeof(own));
#pragma unroll
  for (int k = 0; k < count; ++k) {
    for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
      bits[k] = max(bits[k], from_lane(bits[k], lane() ^ distance));
    }
    if (lane() == 0) largest[warp()][k] = bits[k];
  }
  __syncthreads();
  if (const int k = threadIdx.x; k < count) {
    for (int w = 1; w < block_warps; ++w) largest[0][k] = max(largest[0][k], largest[w][k]);
    raise_to(&reinterpret_cast<LargestSize*>(&shared)[k].bits, largest[0][k]);
  }
}

template <class W, int Lanes>
__global__ void __launch_bounds__(block_threads)
    column_kernel(const __grid_constant__ FindResidual step) {
  constexpr int rows = block_threads / Lanes;
  const Product& product = step.product;
  const Offset n = product.pattern.size;
  ColumnProgress& shared = *step.progress.all;
  const bool active = shared.active;
  ColumnNorms own = FindResidual::first_norms(shared);
  for (Offset first = Offset{blockIdx.x} * rows; first < n; first += Offset{gridDim.x} * rows) {
    const Offset k = min(first + threadIdx.x / Lanes, n - 1);
    const Offset begin = product.pattern.row_start[k];
    const Offset end = product.pattern.row_start[k + 1];
    const bool in_parts = end - begin > row_part_length;
    const W right_side = step.b.get<W>(k);
    const RowSums sums = group_sums<W, Lanes>(product, begin, in_parts ? begin : end);
    if (lane() % Lanes != 0 || first + threadIdx.x / Lanes >= n) continue;
    if (active) {
      step.measure(k, 0, in_parts ? product.row<W>(k, 0) : sums, right_side, own);
    } else {
      step.r.set(k, 0, W(0));
    }
  }
  raise_norms(shared.trial, own);
}

template <class W>
void launch(const FindResidual& step, Stream stream) {
  constexpr int lanes = 8;
  const MatrixPattern& pattern = step.product.pattern;
  const Offset n = pattern.size;
  const bool shares = pattern.entries > n * lanes || n * lanes <= most_blocks * block_threads;
  const Offset blocks = std::min(ceil_div(n * (shares ? lanes : 1), block_threads), most_blocks);
  const auto kernel = shares ? column_kernel<W, lanes> : column_kernel<W, 1>;
  kernel<<<blocks, block_threads, 0, stream>>>(step);
}

}  // namespace

bool run_by_warps(const SumRowParts& step, bool complex, Stream stream) {
  if (step.product.columns != 1) return false;
  const auto kernel = complex ? part_kernel<WideComplex> : part_kernel<double>;
  kernel<<<ceil_div(step.product.pattern.parts, block_warps), block_threads, 0, stream>>>(
      step.product);
  return true;
}

bool run_by_warps(const FindResidual& step, bool complex, Stream stream) {
  if (step.progress.count() != 1) return false;
  (complex ? launch<WideComplex> : launch<double>)(step, stream);
  return true;
}

}  // namespace sunder::cuda
