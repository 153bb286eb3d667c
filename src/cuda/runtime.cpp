#include "cuda/runtime.hpp"

#include "base/message.hpp"
#include "cuda/backend.hpp"
#include "sunder/errors.hpp"

namespace sunder::cuda {
namespace {

int attribute(int device, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

int capability(int device) {
  return 10 * attribute(device, cudaDevAttrComputeCapabilityMajor) +
         attribute(device, cudaDevAttrComputeCapabilityMinor);
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or the check after the next launch would see it again.
  if (status == cudaErrorMemoryAllocation) throw MemoryError("the GPU is out of memory");
  throw ResourceError(
      message("CUDA failed: ", cudaGetErrorString(status), " (", cudaGetErrorName(status), ")"));
}

DeviceScope::DeviceScope(int device) : device_(device), previous_(current_device()) {
  if (previous_ != device_) check(cudaSetDevice(device_));
}

DeviceScope::~DeviceScope() {
  if (previous_ != device_) cudaSetDevice(previous_);
}

OwnedStream make_stream(bool urgent) {
  int least = 0;
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least));
  return OwnedStream(stream);
}

OwnedEvent make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return OwnedEvent(event);
}

void order(Stream earlier, Stream later, const OwnedEvent& event) {
  check(cudaEventRecord(event.get(), earlier));
  check(cudaStreamWaitEvent(later, event.get()));
}

bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

bool is_supported(int device) { return capability(device) >= 75; }

Card describe_card(int device) {
  if (!is_supported(device)) {
    throw ResourceError(message("cuda:", device, " has compute capability ",
                                capability(device) / 10, ".", capability(device) % 10,
                                ", and Sunder needs 7.5 or newer"));
  }
  // The larger size lets more fronts be fused, and is taken where three such blocks still fit.
  constexpr int roomy = 74 * 1024;
  constexpr int overhead = 2 * 1024;
  const bool fits =
      attribute(device, cudaDevAttrMaxSharedMemoryPerMultiprocessor) >= 3 * (roomy + overhead);
  return {device, attribute(device, cudaDevAttrMultiProcessorCount),
          fits ? roomy : TileLimits{}.shared_bytes};
}

int device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

/// A driver serves every runtime of its own major version.
std::string outdated_driver() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0 || driver / 1000 >= CUDART_VERSION / 1000) return {};
  return message("the NVIDIA driver is for CUDA ", driver / 1000, ".", driver % 1000 / 10,
                 ", and this build of Sunder needs one for CUDA ", CUDART_VERSION / 1000);
}

std::string why_no_device() {
  if (std::string outdated = outdated_driver(); !outdated.empty()) return outdated;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  return cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

void start_device(int device) { cudaInitDevice(device, 0, 0); }

int device_of(const void* pointer) {
  cudaPointerAttributes attributes = {};
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    cudaGetLastError();
    return -1;
  }
  const bool on_device =
      attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return on_device ? attributes.device : -1;
}

void copy_anywhere(void* to, const void* from, std::size_t bytes, Stream stream) {
  // `cudaMemcpyAsync` cannot reach the pool of another card without peer access.
  const int to_card = device_of(to);
  const int from_card = device_of(from);
  check(to_card >= 0 && from_card >= 0 && to_card != from_card
            ? cudaMemcpyPeerAsync(to, to_card, from, from_card, bytes, stream)
            : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void copy_runs(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
               std::size_t bytes, std::size_t count, Stream stream) {
  if (count == 1 || (to_pitch == bytes && from_pitch == bytes)) {
    check(cudaMemcpyAsync(to, from, bytes * count, cudaMemcpyDefault, stream));
  } else if (std::max(to_pitch, from_pitch) <= INT32_MAX) {  // `cudaDeviceProp::memPitch`
    check(
        cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, count, cudaMemcpyDefault, stream));
  } else {
    for (std::size_t run = 0; run < count; ++run) {
      check(cudaMemcpyAsync(static_cast<char*>(to) + run * to_pitch,
                            static_cast<const char*>(from) + run * from_pitch, bytes,
                            cudaMemcpyDefault, stream));
    }
  }
}

void copy_and_wait(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                   std::size_t bytes, std::size_t count, Stream stream) {
  copy_runs(to, to_pitch, from, from_pitch, bytes, count, stream);
  check(cudaStreamSynchronize(stream));
}

}  // namespace sunder::cuda
