/// The CPU back end for LDLᵀ, LDLᴴ and LU, as the engine sees it.
#pragma once

#include <memory>

#include "plan/pivoted.hpp"
#include "plan/structure.hpp"

namespace sunder::cpu {

/// The tasks and the memory layout for one size of scalar and one number of threads. Immutable;
/// factors share it.
class PivotedPlan;

/// Only a plan that is `two_sided` serves `Form::general`, and it serves no other.
std::shared_ptr<const PivotedPlan> make_pivoted_plan(std::shared_ptr<const Structure> structure,
                                                     int scalar_bytes, bool two_sided, int threads);

/// `PivotedBackend::bytes` before any growth.
Offset peak_bytes(const PivotedPlan& plan);

template <class Scalar>
std::unique_ptr<PivotedBackend<Scalar>> make_pivoted_backend(
    std::shared_ptr<const PivotedPlan> plan);

}  // namespace sunder::cpu
