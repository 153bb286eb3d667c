/// Triangular solves on any number of the caller's columns, a slab at a time.
#pragma once

#include "cpu/numbers.hpp"
#include "plan/backend.hpp"

namespace sunder::cpu {

/// As `Backend::sweep`. With neither direction set, it copies.
template <class Scalar>
Fault run_sweep(const Plan& plan, const Numbers<Scalar>& numbers, const Sweep<Scalar>& sweep,
                SolutionErrors* errors);

}  // namespace sunder::cpu
