/// Whether a matrix needs a matching: whether, once it is equilibrated, an entry of its diagonal is
/// too small to be a pivot.
#pragma once

#include "scale/levels.hpp"

namespace sunder {

/// An entry of the diagonal is weak if it is this far below its neighbours: a factor of 64, which
/// leaves a little room above the default pivot threshold.
inline constexpr Level weak_gap = 6 * octave;

/// Equilibrates by Ruiz's iteration, and compares each diagonal entry with its row and column.
bool has_weak_diagonal(const LevelMatrix& matrix);

/// Compares each |aᵢⱼ| with √|aᵢᵢaⱼⱼ|, which no symmetric scaling changes. A definite matrix is
/// never weak.
bool has_weak_symmetric_diagonal(const LevelMatrix& matrix);

}  // namespace sunder
