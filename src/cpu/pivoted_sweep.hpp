/// Solves with L, D and U, or with some of them.
#pragma once

#include "cpu/pivoted_numbers.hpp"
#include "plan/pivoted.hpp"

namespace sunder::cpu {

/// Takes its workspace for the call, so several may run at once.
template <class Scalar>
void run_sweep(const PivotedPlan& plan, const PivotedNumbers<Scalar>& numbers,
               const PivotedSweep<Scalar>& sweep);

}  // namespace sunder::cpu
