/// A second opinion on a matrix that looks singular. Rounds of equilibration can settle far from
/// the best scaling, which only a matching of the current values finds.
#pragma once

#include "engine/scaled_factor.hpp"

namespace sunder::engine {

/// The exponents of R and C, on the host.
Exponents own_scaling(const ScaledFactor& factor, const Work& work);

/// The scaling of such a matching, made on the host. Empty if the factor's own is about as good.
Exponents better_scaling(const ScaledFactor& factor, const Work& work);

/// The same, but the matching starts from the least-squares scaling, so that nothing remains of the
/// caller's scales. That matters where the matching leaves the scaling free, as it does when the
/// matrix is singular. Empty unless it brings the entries much nearer to 1 than the factor's own.
Exponents balanced_scaling(const ScaledFactor& factor, const Work& work);

}  // namespace sunder::engine
