/// The CPU back end, as the engine sees it.
#pragma once

#include <memory>

#include "plan/backend.hpp"
#include "plan/structure.hpp"

namespace sunder::cpu {

/// The schedule and the memory layout for one size of scalar. Immutable; factors share it.
class Plan;

std::shared_ptr<const Plan> make_plan(std::shared_ptr<const Structure> structure, int scalar_bytes,
                                      int threads);

/// What a factor on this plan holds, without the workspace of solves.
Offset peak_bytes(const Plan& plan);

/// Takes all of the factor's memory. It holds no numbers until `Backend::factor`.
template <class Scalar>
std::unique_ptr<Backend<Scalar>> make_backend(std::shared_ptr<const Plan> plan);

}  // namespace sunder::cpu
