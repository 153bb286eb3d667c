/// The structure of a pattern in host memory, for tests of what lies below `Analysis`.
#pragma once

#include <tbb/task_arena.h>

#include "engine/structure_steps.hpp"
#include "sparse/validate.hpp"

namespace sunder::engine {

inline OrderedStructure find_structure(const PatternView& pattern, const Options& options,
                                       Device::Type device, const GpuPresent& gpu_present) {
  return tbb::task_arena(analysis_threads(pattern, options)).execute([&] {
    check_indices(pattern);
    const AskedOrdering asked = ordering_asked_for(pattern, options);
    return order_pattern(pattern, sort_pattern(pattern), {}, asked, options, device, gpu_present);
  });
}

inline PivotedStructure find_pivoted_structure(const PatternView& pattern, HostValues values,
                                               const PivotedRequest& request,
                                               const Options& options, Device::Type device,
                                               const GpuPresent& gpu_present) {
  return tbb::task_arena(analysis_threads(pattern, options)).execute([&] {
    check_indices(pattern);
    const AskedOrdering asked = ordering_asked_for(pattern, options);
    return match_and_order(pattern, sort_pattern(pattern), values, request, asked, options, device,
                           gpu_present);
  });
}

}  // namespace sunder::engine
