#include "faults/card.hpp"

#include <stdexcept>

#ifdef SUNDER_TEST_GPU
#include <cuda_runtime_api.h>

#include <algorithm>

namespace sunder::test {
namespace {

void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// It takes no host memory, so the two sources fail apart.
class LedgerAllocator final : public Allocator {
 public:
  explicit LedgerAllocator(Ledger& ledger) : ledger_(ledger) {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    must(cudaGetDevice(&properties.location.id));
    must(cudaMemPoolCreate(&pool_, &properties));
    std::uint64_t kept = UINT64_MAX;
    must(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept));
  }
  LedgerAllocator(const LedgerAllocator&) = delete;
  LedgerAllocator& operator=(const LedgerAllocator&) = delete;
  ~LedgerAllocator() override { cudaMemPoolDestroy(pool_); }

  void* allocate(std::size_t bytes, Stream stream) override {
    if (!ledger_.grants(bytes)) return nullptr;
    void* block = nullptr;
    must(cudaMallocFromPoolAsync(&block, std::max<std::size_t>(bytes, 1), pool_, stream));
    // Every element is a NaN, so that what an earlier call left there cannot stand in for a result.
    must(cudaMemsetAsync(block, 0xff, bytes, stream));
    ledger_.took(bytes);
    return block;
  }
  void deallocate(void* block, std::size_t bytes, Stream stream) noexcept override {
    ledger_.released(bytes);
    cudaFreeAsync(block, stream);
  }

 private:
  Ledger& ledger_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace

std::shared_ptr<CUstream_st> own_stream(const Device& device) {
  if (!is_gpu(device)) return nullptr;
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

std::shared_ptr<Allocator> allocator_with(Ledger& ledger, const Device& device) {
  return is_gpu(device) ? std::make_shared<LedgerAllocator>(ledger) : nullptr;
}

std::int64_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  must(cudaMemGetInfo(&free, &total));
  return static_cast<std::int64_t>(free);
}

std::shared_ptr<void> device_block(std::int64_t bytes) {
  void* block = nullptr;
  must(cudaMalloc(&block, bytes));
  return {block, cudaFree};
}

void copy_bytes(void* to, const void* from, std::int64_t bytes) {
  must(cudaDeviceSynchronize());
  must(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  must(cudaDeviceSynchronize());
}

}  // namespace sunder::test

#else

namespace sunder::test {

std::shared_ptr<CUstream_st> own_stream(const Device& /*device*/) { return nullptr; }
std::shared_ptr<Allocator> allocator_with(Ledger& /*ledger*/, const Device& /*device*/) {
  return nullptr;
}
std::int64_t free_device_bytes() { return 0; }
std::shared_ptr<void> device_block(std::int64_t /*bytes*/) { throw std::logic_error("no GPU"); }
void copy_bytes(void* /*to*/, const void* /*from*/, std::int64_t /*bytes*/) {
  throw std::logic_error("no GPU");
}

}  // namespace sunder::test

#endif
