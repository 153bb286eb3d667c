/// Words a back end's `Fault` in the caller's numbering.
#pragma once

#include "engine/analyzed.hpp"
#include "plan/backend.hpp"

namespace sunder::engine {

/// `values` are the caller's, in host memory, or null if they are no longer at hand. With them the
/// message can tell an entry from its mirror, and quote both.
template <class Scalar>
[[noreturn]] void throw_fault(const Fault& fault, const Analyzed& analyzed, const Scalar* values);

}  // namespace sunder::engine
