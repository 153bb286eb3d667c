/// The engine's one door to the GPU back end. A build without CUDA has the same functions: it
/// counts no device, and the calls that need one throw `ResourceError`.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "cuda/backend.hpp"

namespace sunder::engine::gpu {

int device_count();

/// The number of the device that `index` names; -1 names the current one. Throws if it is missing.
int resolve_device(int index);

/// The device that holds an array said to be in device memory. Throws if none does.
int device_holding(const void* array, std::string_view name);

/// `count` runs of `bytes` bytes.
struct Runs {
  std::size_t bytes = 0;
  std::size_t count = 1;
};

/// These wait for `stream`. The runs touch on the host, and start `pitch` bytes apart on the
/// device.
void download(void* host, const void* device, std::size_t pitch, Runs runs, Stream stream);
void upload(void* device, std::size_t pitch, const void* host, Runs runs, Stream stream);

std::shared_ptr<const cuda::Plan> make_plan(const std::shared_ptr<const Structure>& structure,
                                            int scalar_bytes, int device,
                                            const std::shared_ptr<Allocator>& allocator);
Offset peak_bytes(const cuda::Plan& plan);

template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(const std::shared_ptr<const cuda::Plan>& plan,
                                              Stream stream);

}  // namespace sunder::engine::gpu
