/// The multifrontal factorization.
#pragma once

#include "cpu/numbers.hpp"
#include "plan/backend.hpp"

namespace sunder::cpu {

/// Copies and checks the caller's `values`, then factors them. Allocates nothing.
template <class Scalar>
FactorOutcome factorize(const Plan& plan, Numbers<Scalar>& numbers, const Scalar* values,
                        RealPart<Scalar> shift);

}  // namespace sunder::cpu
