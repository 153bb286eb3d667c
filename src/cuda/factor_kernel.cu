/// The resident kernel of a factorization: its blocks draw tasks until none is left.
#include <algorithm>

#include "cuda/front_tile.cuh"
#include "cuda/fused_front.cuh"
#include "cuda/queue.hpp"

namespace sunder::cuda {
namespace {

constexpr int resident_blocks = 3;

template <class T>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    factor_kernel(const __grid_constant__ FactorView<T> factor,
                  const __grid_constant__ FactorLaunch launch) {
  static_assert(tile_task_elements<T> * sizeof(T) <= TileLimits{}.shared_bytes);
  static_assert(pipeline_stages * stage_elements<T> * sizeof(T) <= TileLimits{}.shared_bytes);
  const int warp_elements = launch.shared_bytes / block_warps / static_cast<int>(sizeof(T));
  for (Index ticket; (ticket = draw_ticket(launch.ticket)) < launch.task_count;) {
    const FactorTask& task = launch.tasks[ticket];
    const FactorTask::Type type = task.type;
    const bool alone = type == FactorTask::Type::warp_fronts;
    const Index first_front = task.fronts[0];
    const Index own_front = task.fronts[warp()];
    if (alone || type == FactorTask::Type::block_front) {
      if (alone && own_front == none) continue;
      factor_fused_front(Team{alone ? 1 : block_warps}, factor, launch.arrivals,
                         alone ? own_front : first_front,
                         dynamic_shared<T>() + (alone ? warp() * warp_elements : 0));
    } else {
      FrontTile<T>(factor, launch, first_front, task.row, task.column).run(type);
    }
  }
}

}  // namespace

template <class T>
void FactorKernels<T>::prepare(const Card& card) {
  check(cudaFuncSetAttribute(factor_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             card.shared_bytes));
}

template <class T>
void FactorKernels<T>::run(const FactorView<T>& factor, const FactorLaunch& launch,
                           const Card& card, Queue& queue) {
  const int blocks = std::min(launch.task_count, card.multiprocessors * resident_blocks);
  queue.launch(factor_kernel<T>, blocks, block_threads, launch.shared_bytes, factor, launch);
}

#define SUNDER_INSTANTIATE(T) template struct FactorKernels<T>;
SUNDER_FOR_EACH_DEVICE_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::cuda
