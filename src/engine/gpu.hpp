/// The engine's one door to the GPU back end. A build without CUDA has the same functions: it
/// counts no device, and the calls that need one throw `ResourceError`.
#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <string_view>

#include "cuda/algebra.hpp"
#include "cuda/backend.hpp"
#include "cuda/dense_kernels.hpp"
#include "cuda/nccl.hpp"
#include "cuda/pivoted_backend.hpp"

namespace sunder::engine::gpu {

int device_count();
/// Whether the current device exists, and is new enough for the kernels.
bool present();
/// Why a GPU that is installed is not `present`; empty if there is none.
std::string obstacle();

/// The number of the device that `index` names; -1 names the current one. Throws if it is missing.
int resolve_device(int index);
/// Starts that device on a thread of its own, for which the future's destructor waits.
[[nodiscard]] std::future<void> start(int index);

/// The device that holds an array said to be in device memory. Throws if none does.
int device_holding(const void* array, std::string_view name);

/// `count` runs of `bytes` bytes.
struct Runs {
  std::size_t bytes = 0;
  std::size_t count = 1;
};

/// These copy from and to the caller's array, whose runs start `pitch` bytes apart, and wait for
/// `stream`. The runs of `packed` touch. Either array may be in either memory.
void download(void* packed, const void* array, std::size_t pitch, Runs runs, Stream stream);
void upload(void* array, std::size_t pitch, const void* packed, Runs runs, Stream stream);
/// A download of one run from the device, with the threads of the current arena.
void receive(void* host, const void* array, Offset bytes, Stream stream);

std::shared_ptr<const cuda::Plan> make_plan(const std::shared_ptr<const Structure>& structure,
                                            int scalar_bytes, int device,
                                            const std::shared_ptr<Allocator>& allocator);
Offset peak_bytes(const cuda::Plan& plan);
Offset least_bytes(const cuda::Plan& plan);

template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(const std::shared_ptr<const cuda::Plan>& plan,
                                              Stream stream, Allowance allowance);

std::shared_ptr<const cuda::PivotedPlan> make_pivoted_plan(
    const std::shared_ptr<const Structure>& structure, int scalar_bytes, bool two_sided, int device,
    const std::shared_ptr<Allocator>& allocator);
Offset peak_bytes(const cuda::PivotedPlan& plan);
Offset least_bytes(const cuda::PivotedPlan& plan);

template <class Scalar>
std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend(
    const std::shared_ptr<const cuda::PivotedPlan>& plan, Stream stream, Allowance allowance);

std::shared_ptr<const Algebra> make_algebra(int device,
                                            const std::shared_ptr<Allocator>& allocator);

template <class Scalar>
std::unique_ptr<DenseKernels> make_dense_kernels(int device,
                                                 const std::shared_ptr<Allocator>& allocator,
                                                 bool needed);

DeviceBroadcast connect_cards(Communicator& ranks, int device);

}  // namespace sunder::engine::gpu
