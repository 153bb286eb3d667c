/// From the dual variables of a matching to scalings by powers of two, which round nothing.
#pragma once

#include <cfloat>
#include <vector>

#include "scale/levels.hpp"

namespace sunder {

/// Entry (i, j) is multiplied by 2 to the power `rows[i] + columns[j]`.
struct Exponents {
  std::vector<int> rows;
  std::vector<int> columns;
};

/// The largest exponent whose power of two, and its reciprocal, the precision holds.
inline int exponent_limit(bool single) { return 1 - (single ? FLT_MIN_EXP : DBL_MIN_EXP); }

/// An entry that `scaling` brings to level 0 comes within a factor of about 2 of 1. If `symmetric`,
/// rows and columns both take the geometric mean of the two scalings, after Duff and Pralet.
///
/// Empty if an exponent would be beyond ±`limit`. Along a chain of entries that each exceed the
/// matched one, the scalings grow without bound.
Exponents exponents_of(const LevelMatrix& matrix, const LevelScaling& scaling, bool symmetric,
                       int limit);

}  // namespace sunder
