/// From the caller's pattern to its structure: validation, ordering, fronts and maps.
#pragma once

#include <functional>

#include "plan/structure.hpp"
#include "sunder/options.hpp"
#include "sunder/views.hpp"

namespace sunder::engine {

using GpuPresent = std::function<bool()>;

struct OrderedStructure {
  Structure structure;
  /// Never `automatic`.
  Ordering ordering = Ordering::natural;
  /// The device that the fronts were merged for: `cpu` or `cuda`.
  Device::Type device = Device::Type::cpu;
};

/// `pattern` is in host memory, and has passed `check_shape`. With `device` automatic, the device
/// with the least predicted time, the start of CUDA included, is chosen; `gpu_present` is asked
/// only if that is the GPU.
OrderedStructure find_structure(const PatternView& pattern, const Options& options,
                                Device::Type device, const GpuPresent& gpu_present);

}  // namespace sunder::engine
