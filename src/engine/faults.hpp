/// Words a back end's `Fault` in the caller's numbering.
#pragma once

#include "engine/analyzed.hpp"
#include "plan/backend.hpp"

namespace sunder::engine {

/// `values` are the caller's, in host memory, or null if they are no longer at hand. With them the
/// message can tell an entry from its mirror, and quote both.
template <class Scalar>
[[noreturn]] void throw_fault(const Fault& fault, const Analyzed& analyzed, const Scalar* values);

/// The faults that do not depend on the scalar type: of a pivot, and of a dense array.
[[noreturn]] void throw_not_definite(const Fault& fault, const Analyzed& analyzed, bool complex);
[[noreturn]] void throw_not_finite(const Fault& fault, const Analyzed& analyzed);

/// Refuses a call that needs the numbers of a factorization that failed.
[[noreturn]] void throw_no_factor(const char* advice);

/// Empties the fields that a factorization's numbers fill.
void forget_outcome(Report& report);

}  // namespace sunder::engine
