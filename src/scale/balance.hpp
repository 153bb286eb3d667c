/// The scaling of Curtis and Reid, which brings the levels nearest to 0 in the least squares.
/// Unlike a matching's, it gives the same scaled matrix however the rows and columns were scaled
/// before.
#pragma once

#include "scale/levels.hpp"

namespace sunder {

/// Along a long chain of entries it may stop short of the optimum, by a scaling that varies slowly.
LevelScaling least_squares_scaling(const LevelMatrix& matrix);

}  // namespace sunder
