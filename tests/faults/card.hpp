/// What these tests ask of the GPU itself. A build without CUDA has no card, and never asks.
#pragma once

#include <cstdint>
#include <memory>

#include "sunder/device.hpp"
#include "support/heap/heap.hpp"

namespace sunder::test {

inline bool is_gpu(const Device& device) { return device.type == Device::Type::cuda; }
inline bool is_missing(const Device& device) { return is_gpu(device) && cuda_device_count() == 0; }

/// One that the legacy stream does not order; null for the CPU.
std::shared_ptr<CUstream_st> own_stream(const Device& device);
/// It gives what `ledger` grants, and tells it. Null for the CPU.
std::shared_ptr<Allocator> allocator_with(Ledger& ledger, const Device& device);

std::int64_t free_device_bytes();
std::shared_ptr<void> device_block(std::int64_t bytes);
/// Between any two memories. It waits for the device, before and after.
void copy_bytes(void* to, const void* from, std::int64_t bytes);

}  // namespace sunder::test
