/// The steps from a pattern in host memory to its structure. They use the current arena's threads.
#pragma once

#include "engine/structure_pivoted.hpp"
#include "scale/pairs.hpp"
#include "sparse/sorted_pattern.hpp"

namespace sunder::engine {

/// The size of the arena to analyze in. It checks the options that it reads.
int analysis_threads(const PatternView& pattern, const Options& options);

struct AskedOrdering {
  Ordering ordering;
  /// The order that the caller has fixed, if any.
  Order fixed;
};

AskedOrdering ordering_asked_for(const PatternView& pattern, const Options& options);

/// Orders `sorted`, whose origins are entries of `pattern`, and builds its fronts and maps. There
/// are no `pairs` if the order is fixed. With `device` automatic, the GPU is chosen if its
/// predicted saving repays the start of CUDA; `gpu_present` is asked only then.
OrderedStructure order_pattern(const PatternView& pattern, const SortedPattern& sorted,
                               const Pairs& pairs, const AskedOrdering& asked,
                               const Options& options, Device::Type device,
                               const GpuPresent& gpu_present);

/// The same, after the matching that `request` asks for. An ordering that the caller has fixed is
/// kept: it orders the rows, and no pairs are formed.
PivotedStructure match_and_order(const PatternView& pattern, const SortedPattern& sorted,
                                 HostValues values, const PivotedRequest& request,
                                 const AskedOrdering& asked, const Options& options,
                                 Device::Type device, const GpuPresent& gpu_present);

}  // namespace sunder::engine
