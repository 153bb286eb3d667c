#include "engine/gpu.hpp"

#include "base/message.hpp"
#include "base/scalar.hpp"
#include "cuda/transfer.hpp"
#include "sunder/errors.hpp"

namespace sunder::engine::gpu {

#ifdef SUNDER_WITH_CUDA

int device_count() { return cuda::device_count(); }

bool present() { return device_count() > 0 && cuda::is_supported(cuda::current_device()); }

std::string obstacle() {
  return device_count() > 0 ? "the card is older than compute capability 7.5"
                            : cuda::outdated_driver();
}

int resolve_device(int index) {
  const int count = device_count();
  if (count == 0) {
    throw ResourceError(
        message("no GPU can be used: ", cuda::why_no_device(), "; device=\"cpu\" needs none"));
  }
  if (index >= count) {
    throw ResourceError(message("there is no cuda:", index, ": the last GPU is cuda:", count - 1));
  }
  return index < 0 ? cuda::current_device() : index;
}

std::future<void> start(int index) {
  return std::async(std::launch::async | std::launch::deferred, cuda::start_device,
                    resolve_device(index));
}

int device_holding(const void* array, std::string_view name) {
  if (device_count() == 0) {
    throw ResourceError(message(
        name, " is marked as device memory, but no GPU can be used: ", cuda::why_no_device()));
  }
  const int device = cuda::device_of(array);
  if (device < 0) throw InputError(message(name, " is marked as device memory, but is on no GPU"));
  return device;
}

void download(void* packed, const void* array, std::size_t pitch, Runs runs, Stream stream) {
  cuda::copy_and_wait(packed, runs.bytes, array, pitch, runs.bytes, runs.count, stream);
}

void receive(void* host, const void* array, Offset bytes, Stream stream) {
  cuda::receive(host, array, bytes, stream);
}

void upload(void* array, std::size_t pitch, const void* packed, Runs runs, Stream stream) {
  cuda::copy_and_wait(array, pitch, packed, runs.bytes, runs.bytes, runs.count, stream);
}

std::shared_ptr<const cuda::Plan> make_plan(const std::shared_ptr<const Structure>& structure,
                                            int scalar_bytes, int device,
                                            const std::shared_ptr<Allocator>& allocator) {
  return cuda::make_plan(structure, scalar_bytes, device, allocator);
}

Offset peak_bytes(const cuda::Plan& plan) { return cuda::peak_bytes(plan); }

Offset least_bytes(const cuda::Plan& plan) { return cuda::least_bytes(plan); }

template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(const std::shared_ptr<const cuda::Plan>& plan,
                                              Stream stream, Allowance allowance) {
  return cuda::make_backend<Scalar>(plan, stream, allowance);
}

std::shared_ptr<const cuda::PivotedPlan> make_pivoted_plan(
    const std::shared_ptr<const Structure>& structure, int scalar_bytes, bool two_sided, int device,
    const std::shared_ptr<Allocator>& allocator) {
  return cuda::make_pivoted_plan(structure, scalar_bytes, two_sided, device, allocator);
}

Offset peak_bytes(const cuda::PivotedPlan& plan) { return cuda::peak_bytes(plan); }

Offset least_bytes(const cuda::PivotedPlan& plan) { return cuda::least_bytes(plan); }

template <class Scalar>
std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend(
    const std::shared_ptr<const cuda::PivotedPlan>& plan, Stream stream, Allowance allowance) {
  return cuda::make_pivoted_backend<Scalar>(plan, stream, allowance);
}

std::shared_ptr<const Algebra> make_algebra(int device,
                                            const std::shared_ptr<Allocator>& allocator) {
  return cuda::make_algebra(device, allocator);
}

template <class Scalar>
std::unique_ptr<DenseKernels> make_dense_kernels(int device,
                                                 const std::shared_ptr<Allocator>& allocator,
                                                 bool needed) {
  return cuda::make_dense_kernels<Scalar>(device, allocator, needed);
}

DeviceBroadcast connect_cards(Communicator& ranks, int device) {
  return cuda::connect_cards(ranks, device);
}

#else

namespace {

constexpr std::string_view no_cuda = "no GPU can be used: Sunder was built without CUDA";

[[noreturn]] void refuse() { throw ResourceError(message(no_cuda, "; device=\"cpu\" needs none")); }

}  // namespace

int device_count() { return 0; }

bool present() { return false; }

std::string obstacle() { return {}; }

int resolve_device(int /*index*/) { refuse(); }

std::future<void> start(int /*index*/) { refuse(); }

int device_holding(const void* /*array*/, std::string_view name) {
  throw ResourceError(message(name, " is marked as device memory, but ", no_cuda));
}

void download(void* /*packed*/, const void* /*array*/, std::size_t /*pitch*/, Runs /*runs*/,
              Stream /*stream*/) {
  refuse();
}

void receive(void* /*host*/, const void* /*array*/, Offset /*bytes*/, Stream /*stream*/) {
  refuse();
}

void upload(void* /*array*/, std::size_t /*pitch*/, const void* /*packed*/, Runs /*runs*/,
            Stream /*stream*/) {
  refuse();
}

std::shared_ptr<const cuda::Plan> make_plan(const std::shared_ptr<const Structure>& /*structure*/,
                                            int /*scalar_bytes*/, int /*device*/,
                                            const std::shared_ptr<Allocator>& /*allocator*/) {
  refuse();
}

Offset peak_bytes(const cuda::Plan& /*plan*/) { refuse(); }

Offset least_bytes(const cuda::Plan& /*plan*/) { refuse(); }

template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(const std::shared_ptr<const cuda::Plan>& /*plan*/,
                                              Stream /*stream*/, Allowance /*allowance*/) {
  refuse();
}

std::shared_ptr<const cuda::PivotedPlan> make_pivoted_plan(
    const std::shared_ptr<const Structure>& /*structure*/, int /*scalar_bytes*/, bool /*two_sided*/,
    int /*device*/, const std::shared_ptr<Allocator>& /*allocator*/) {
  refuse();
}

Offset peak_bytes(const cuda::PivotedPlan& /*plan*/) { refuse(); }

Offset least_bytes(const cuda::PivotedPlan& /*plan*/) { refuse(); }

template <class Scalar>
std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend(
    const std::shared_ptr<const cuda::PivotedPlan>& /*plan*/, Stream /*stream*/,
    Allowance /*allowance*/) {
  refuse();
}

std::shared_ptr<const Algebra> make_algebra(int /*device*/,
                                            const std::shared_ptr<Allocator>& /*allocator*/) {
  refuse();
}

template <class Scalar>
std::unique_ptr<DenseKernels> make_dense_kernels(int /*device*/,
                                                 const std::shared_ptr<Allocator>& /*allocator*/,
                                                 bool /*needed*/) {
  refuse();
}

DeviceBroadcast connect_cards(Communicator& /*ranks*/, int /*device*/) { refuse(); }

#endif

#define SUNDER_INSTANTIATE(Scalar)                                                                 \
  template std::unique_ptr<Backend<Scalar>> make_backend(const std::shared_ptr<const cuda::Plan>&, \
                                                         Stream, Allowance);                       \
  template std::unique_ptr<DenseKernels> make_dense_kernels<Scalar>(                               \
      int, const std::shared_ptr<Allocator>&, bool);                                               \
  template std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend(                           \
      const std::shared_ptr<const cuda::PivotedPlan>&, Stream, Allowance);
SUNDER_FOR_EACH_SCALAR(SUNDER_INSTANTIATE)

}  // namespace sunder::engine::gpu
