#include "memory.hpp"

#include <algorithm>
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

Mirror::Mirror(void* host, std::size_t bytes, sunder::Memory memory, bool floats) : host_(host) {
  if (floats) {
    const auto* const doubles = static_cast<const double*>(host);
    floats_ = std::make_unique<std::vector<float>>(bytes / sizeof(double));
    std::copy_n(doubles, floats_->size(), floats_->data());
  }
  if (memory == sunder::Memory::host) return;
  REQUIRE_CUDA([&] {
    void* block = nullptr;
    const cudaError_t result = cudaMalloc(&block, seen(bytes));
    device_.reset(block, cudaFree);
    return result;
  }());
  REQUIRE_CUDA(cudaMemcpy(device_.get(), on_host(), seen(bytes), cudaMemcpyHostToDevice));
}

void Mirror::poison(std::size_t bytes) {
  constexpr int all_ones = 0xFF;
  if (device_) {
    REQUIRE_CUDA(cudaMemset(device_.get(), all_ones, seen(bytes)));
  } else {
    std::memset(on_host(), all_ones, seen(bytes));
  }
}

void Mirror::fetch(std::size_t bytes) {
  if (device_)
    REQUIRE_CUDA(cudaMemcpy(on_host(), device_.get(), seen(bytes), cudaMemcpyDeviceToHost));
  if (floats_) std::copy_n(floats_->data(), bytes / sizeof(double), static_cast<double*>(host_));
}

}  // namespace bench
