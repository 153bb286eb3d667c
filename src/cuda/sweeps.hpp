/// Runs the caller's columns through the sweep kernels, in slabs that bound the workspace.
#pragma once

#include <functional>

#include "cuda/plan.hpp"

namespace sunder::cuda {

/// A slab's workspace stays below this or the size of the panels, whichever is more, but a slab is
/// at least one strip. It shrinks further if the device has no room.
inline constexpr Offset slab_bytes = Offset{1} << 30;

/// Up to three columns are swept one by one, side by side, and more in strips as wide as a tile.
inline Index strip_width_for(Offset columns, Index tile) { return columns <= 3 ? 1 : tile; }

/// Takes the workspace of the widest slab that is allowed and fits, and returns its strips.
/// `bytes_of(strips)` is the size of a slab.
Offset take_slab(std::optional<Workspace>& workspace, const MemorySource& source, Offset strips,
                 Offset panel_bytes, const std::function<Offset(Offset)>& bytes_of, Stream stream);

/// `Backend::sweep`, with the plan's device current.
template <class T>
Fault run_sweep(const Plan& plan, const FactorView<T>& factor, const Sweep<T>& sweep,
                SolutionErrors* errors, Timing timing);

}  // namespace sunder::cuda
