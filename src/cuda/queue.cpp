#include "cuda/queue.hpp"

namespace sunder::cuda {

void Queue::zero(Index* counters, Offset count) {
  if (graph_ == nullptr) {
    check(cudaMemsetAsync(counters, 0, count * sizeof(Index), stream_));
    return;
  }
  cudaMemsetParams zeros = {};
  zeros.dst = counters;
  zeros.elementSize = sizeof(Index);
  zeros.width = count;
  zeros.height = 1;
  const cudaGraphNode_t previous = last_;
  check(cudaGraphAddMemsetNode(&last_, graph_, &previous, previous == nullptr ? 0 : 1, &zeros));
}

void Queue::add(const cudaKernelNodeParams& kernel) {
  if (graph_ == nullptr) {
    check(cudaLaunchKernel(kernel.func, kernel.gridDim, kernel.blockDim, kernel.kernelParams,
                           kernel.sharedMemBytes, stream_));
    return;
  }
  const cudaGraphNode_t previous = last_;
  check(cudaGraphAddKernelNode(&last_, graph_, &previous, previous == nullptr ? 0 : 1, &kernel));
}

}  // namespace sunder::cuda
