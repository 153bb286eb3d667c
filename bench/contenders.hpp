/// The solvers that the benchmark can run.
#pragma once

#include <string>
#include <vector>

#include "solver.hpp"
#include "sunder/options.hpp"

namespace bench {

/// `floats` is single precision in the arrays too; the others work on doubles.
enum class Precision { doubles, floats, single, mixed };

/// "sunder-cuda" or "sunder-cpu" with the given options, or the peer of that name, whose plug-in
/// is loaded now. Throws with the reason if this machine cannot run it.
/// If `options` names any kind, Sunder is told each system's own, as the peers are.
/// Sunder has a setting for each of `precisions`.
Contender load_contender(const std::string& name, const sunder::Options& options,
                         const std::vector<Precision>& precisions = {Precision::doubles});

}  // namespace bench
