/// The CUDA runtime's errors as exceptions, and its objects as owners.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>
#include <vector>

#include "cuda/kernels.hpp"

namespace sunder::cuda {

/// Throws `MemoryError` or `ResourceError` unless the call succeeded.
void check(cudaError_t status);

/// Makes a device current, and gives the caller theirs back.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int device_;
  int previous_;
};

/// Runs `release` with `device` current. For destructors, so it reports no failure.
template <class Release>
void release_on(int device, Release release) noexcept {
  int previous = device;
  cudaGetDevice(&previous);
  if (previous != device) cudaSetDevice(device);
  release();
  if (previous != device) cudaSetDevice(previous);
  cudaGetLastError();
}

/// The same, once the device is idle.
template <class Release>
void when_idle(int device, Release release) noexcept {
  release_on(device, [&] {
    cudaDeviceSynchronize();
    release();
  });
}

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;
using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;
using OwnedGraph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

/// It does not synchronize with the legacy default stream.
OwnedStream make_stream(bool urgent = false);
OwnedEvent make_event();
/// What `later` gets from now on waits for what `earlier` has now. The event can be used again.
void order(Stream earlier, Stream later, const OwnedEvent& event);
bool is_capturing(Stream stream);

Card describe_card(int device);

/// Either may be on the host or on any card. It does not wait.
void copy_anywhere(void* to, const void* from, std::size_t bytes, Stream stream);

/// `copy_and_wait` without the wait.
void copy_runs(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
               std::size_t bytes, std::size_t count, Stream stream);

/// Waits for `stream`, and returns the object that its work left on the device.
template <class T>
T fetch(const T* on_device, Stream stream) {
  T value;
  check(cudaMemcpyAsync(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return value;
}

template <class T>
std::vector<T> download(const T* on_device, Offset count, Stream stream) {
  std::vector<T> values(count);
  if (count == 0) return values;
  check(cudaMemcpyAsync(values.data(), on_device, count * sizeof(T), cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return values;
}

}  // namespace sunder::cuda
