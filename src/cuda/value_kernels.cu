/// The start and the end of a factorization: the caller's values in, the pivots' summary out.
#include <algorithm>

#include "cuda/queue.hpp"
#include "cuda/team.cuh"

namespace sunder::cuda {
namespace {

constexpr int threads = 256;

template <class T>
__global__ void __launch_bounds__(threads)
    gather_kernel(const __grid_constant__ FactorView<T> factor, const T* values, RealPart<T> shift,
                  bool deferred) {
  const Offset entry = Offset{blockIdx.x} * threads + threadIdx.x;
  if (entry >= factor.plan.entry_count) return;
  if (entry == 0) factor.status->deferred = deferred ? 1 : 0;
  const bool diagonal = (factor.plan.diagonal_bits[entry / 32] >> entry % 32 & 1U) != 0;
  const GatheredEntry<T> gathered = gather_entry(factor.plan.entries, values, entry, diagonal);
  const T value = diagonal ? gathered.value + T(shift) : gathered.value;
  factor.values[entry] = value;
  if (gathered.state == EntryState::not_finite || !is_finite(value)) {
    atomicMax(&factor.status->running_fault, fault_key(Fault::Type::entry_not_finite, entry));
  } else if (gathered.state == EntryState::asymmetric) {
    atomicMax(&factor.status->running_fault, fault_key(Fault::Type::entry_asymmetric, entry));
  }
}

/// The block's sum, in a fixed order, in thread 0.
__device__ double block_sum(double value) {
  __shared__ double warp_sums[threads / warp_threads];
  value = sum_of_lanes<warp_threads>(value);
  if (lane() == 0) warp_sums[warp()] = value;
  __syncthreads();
  double sum = 0;
  for (const double part : warp_sums) sum += part;
  return sum;
}

__device__ void settle(FactorStatus& status, const double* pivots, double logdet) {
  const FaultKey key = status.running_fault;
  const Fault fault = fault_of(key);
  status.fault = key;
  status.failed_pivot = fault.type == Fault::Type::pivot_not_positive ? pivots[fault.place] : 0;
  status.logdet = key == 0 ? logdet : NAN;
  if (status.deferred != 0 && status.held_factor_fault == 0 && status.held_sweep_fault == 0) {
    status.held_factor_fault = key;
    status.held_pivot = status.failed_pivot;
  }
  status.running_fault = 0;
  status.parts_summed = 0;
}

/// The block that ends last adds up the blocks' sums.
__global__ void __launch_bounds__(threads)
    finish_kernel(const double* pivots, Index n, volatile double* sums, FactorStatus* status) {
  static_assert(logdet_parts <= threads);
  double sum = 0;
  for (Index k = blockIdx.x * threads + threadIdx.x; k < n; k += gridDim.x * threads) {
    sum += log(pivots[k]);
  }
  sum = block_sum(sum);
  bool last = false;
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sum;
    __threadfence();
    last = atomicAdd(&status->parts_summed, 1U) == gridDim.x - 1;
    __threadfence();
  }
  if (__syncthreads_or(last) == 0) return;
  sum = block_sum(threadIdx.x < gridDim.x ? sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) settle(*status, pivots, sum);
}

template <class T>
__global__ void __launch_bounds__(threads)
    diagonal_kernel(const __grid_constant__ FactorView<T> factor, T* out) {
  const Index k = blockIdx.x * threads + threadIdx.x;
  if (k >= factor.plan.entries.size) return;
  const double pivot = factor.status->fault == 0 ? factor.pivots[k] : NAN;
  out[factor.plan.shown[k]] = static_cast<RealPart<T>>(pivot);
}

}  // namespace

template <class T>
void ValueKernels<T>::gather(const FactorView<T>& factor, const T* values, RealPart<T> shift,
                             bool deferred, Stream stream) {
  const Offset blocks = ceil_div(factor.plan.entry_count, threads);
  gather_kernel<<<blocks, threads, 0, stream>>>(factor, values, shift, deferred);
  check(cudaGetLastError());
}

template <class T>
void ValueKernels<T>::finish(const FactorView<T>& factor, Queue& queue) {
  const Index n = factor.plan.entries.size;
  const int blocks = std::min(ceil_div(n, 2 * threads), logdet_parts);
  queue.launch(finish_kernel, blocks, threads, 0, factor.pivots, n, factor.logdet_sums,
               factor.status);
}

template <class T>
void ValueKernels<T>::diagonal(const FactorView<T>& factor, T* out, Stream stream) {
  diagonal_kernel<<<ceil_div(factor.plan.entries.size, threads), threads, 0, stream>>>(factor, out);
  check(cudaGetLastError());
}

#define SUNDER_INSTANTIATE(T) template struct ValueKernels<T>;
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
