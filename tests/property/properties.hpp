/// What docs/accuracy.md and the public headers promise, as tests of what one step gave.
#pragma once

#include "property/observe.hpp"
#include "property/truth.hpp"
#include "property/verdict.hpp"

namespace sunder::test::property {

/// `truths` are those of the cores, from the first step to this one at least.
void judge(const Case& c, std::size_t step, const std::vector<Truth>& truths, const Observed& seen,
           Verdict& verdict);

}  // namespace sunder::test::property
