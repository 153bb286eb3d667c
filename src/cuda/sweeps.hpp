/// Runs the caller's columns through the sweep kernels, in slabs that bound the workspace.
#pragma once

#include "cuda/plan.hpp"

namespace sunder::cuda {

/// A slab's workspace stays below this or the size of the panels, whichever is more, but a slab is
/// at least one strip. It shrinks further if the device has no room.
inline constexpr Offset slab_bytes = Offset{1} << 30;

/// `Backend::sweep`, with the plan's device current.
template <class T>
Fault run_sweep(const Plan& plan, const FactorView<T>& factor, const Sweep<T>& sweep,
                SolutionErrors* errors, Timing timing);

}  // namespace sunder::cuda
