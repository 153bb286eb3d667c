/// The multifrontal factorization with threshold pivoting and delayed pivots.
#pragma once

#include "cpu/pivoted_numbers.hpp"

namespace sunder::cpu {

/// The arguments are those of `PivotedBackend::factor`.
template <class Scalar>
void factorize(const PivotedPlan& plan, PivotedNumbers<Scalar>& numbers, const Scalar* lower,
               const Scalar* upper, PivotRules rules);

}  // namespace sunder::cpu
