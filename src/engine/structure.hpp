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

}  // namespace sunder::engine
