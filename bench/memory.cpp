#include "memory.hpp"

#include <cstring>
#include <stdexcept>

#ifdef SUNDER_BENCH_CUDA
#include <cuda_runtime_api.h>

#define REQUIRE_CUDA(call)                                                          \
  do {                                                                              \
    if (const cudaError_t status = call; status != cudaSuccess) {                   \
      throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status)); \
    }                                                                               \
  } while (false)
#else
#define REQUIRE_CUDA(call) throw std::runtime_error("the benchmark was built without CUDA")
#endif

namespace bench {

std::string gpu_name() {
  std::string name;
  REQUIRE_CUDA([&] {
    cudaDeviceProp properties{};
    const cudaError_t result = cudaGetDeviceProperties(&properties, 0);
    name = properties.name;
    return result;
  }());
  return name;
}

void synchronize(sunder::Memory memory) {
  if (memory == sunder::Memory::device) REQUIRE_CUDA(cudaDeviceSynchronize());
}

Mirror::Mirror(void* host, [[maybe_unused]] std::size_t bytes, sunder::Memory memory)
    : host_(host) {
  if (memory == sunder::Memory::host) return;
  REQUIRE_CUDA([&] {
    void* block = nullptr;
    const cudaError_t result = cudaMalloc(&block, bytes);
    device_.reset(block, cudaFree);
    return result;
  }());
  REQUIRE_CUDA(cudaMemcpy(device_.get(), host, bytes, cudaMemcpyHostToDevice));
}

void Mirror::poison(std::size_t bytes) {
  constexpr int all_ones = 0xFF;
  if (device_) {
    REQUIRE_CUDA(cudaMemset(device_.get(), all_ones, bytes));
  } else {
    std::memset(host_, all_ones, bytes);
  }
}

void Mirror::fetch([[maybe_unused]] std::size_t bytes) {
  if (device_) REQUIRE_CUDA(cudaMemcpy(host_, device_.get(), bytes, cudaMemcpyDeviceToHost));
}

}  // namespace bench
