/// The GPU back end, as the engine sees it. Nothing here needs the CUDA headers.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "plan/backend.hpp"
#include "plan/structure.hpp"

namespace sunder::cuda {

/// 0 without a GPU or a driver.
int device_count();
/// Why `device_count` is 0, in CUDA's words.
std::string why_no_device();
/// Says that the driver is too old for this build, or is empty if it is not or there is none.
std::string outdated_driver();
/// Whether the card is new enough for the kernels.
bool is_supported(int device);
/// The calling thread's current device.
int current_device();
/// Makes the device's context, if it has none. A failure is left to the calls that need it.
void start_device(int device);
/// The device whose memory holds `pointer`, or -1 if none does. Legal during stream capture.
int device_of(const void* pointer);

/// Copies `count` runs of `bytes` bytes, which start `pitch` bytes apart on each side, between any
/// two memories in the order of `stream`, and waits for the copy.
void copy_and_wait(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                   std::size_t bytes, std::size_t count, Stream stream);

/// The schedule and the maps for one size of scalar, on one device. Immutable; factors share it.
class Plan;

/// `allocator` may be null. The plan is ready for any stream when this returns.
std::shared_ptr<const Plan> make_plan(std::shared_ptr<const Structure> structure, int scalar_bytes,
                                      int device, std::shared_ptr<Allocator> allocator);

/// What a factor on this plan holds on the device, the plan included, without the workspace of
/// solves.
Offset peak_bytes(const Plan& plan);
/// The least limit under which it can be made, if it may spill.
Offset least_bytes(const Plan& plan);

/// Takes all of the factor's memory. It holds no numbers until `Backend::factor`. Its calls accept
/// host memory too; those wait for their work even when they are deferred.
template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(std::shared_ptr<const Plan> plan, Stream stream,
                                              Allowance allowance = {});

}  // namespace sunder::cuda
