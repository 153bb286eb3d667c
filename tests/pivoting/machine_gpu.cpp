#ifdef SUNDER_TEST_GPU

#include <cuda_runtime_api.h>

#include <stdexcept>

#include "cuda/pivoted_backend.hpp"
#include "pivoting/machine.hpp"

namespace sunder::test {
namespace {

void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class GpuMachine final : public Machine {
 public:
  [[nodiscard]] bool is_present() const override {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
  }

  Offset make(AnyBackend& backend, std::shared_ptr<const Structure> structure, bool two_sided,
              int /*threads*/) const override {
    const auto make_one = [&]<class Scalar>(BackendPointer<Scalar>& pointer) {
      const auto plan = cuda::make_pivoted_plan(structure, sizeof(Scalar), two_sided, 0, nullptr);
      pointer = cuda::make_pivoted_backend<Scalar>(plan, {});
      return cuda::peak_bytes(*plan);
    };
    return std::visit(make_one, backend);
  }

  std::shared_ptr<void> upload(const void* host, std::size_t bytes) const override {
    void* block = nullptr;
    must(cudaMalloc(&block, bytes));
    std::shared_ptr<void> copy(block, cudaFree);
    must(cudaMemcpy(block, host, bytes, cudaMemcpyHostToDevice));
    must(cudaDeviceSynchronize());
    return copy;
  }

  void download(void* host, const void* from, std::size_t bytes) const override {
    must(cudaDeviceSynchronize());
    must(cudaMemcpy(host, from, bytes, cudaMemcpyDeviceToHost));
  }
};

}  // namespace

const Machine& gpu_machine() {
  static const GpuMachine machine;
  return machine;
}

}  // namespace sunder::test

#endif
