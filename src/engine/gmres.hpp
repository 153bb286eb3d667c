/// Corrections by flexible GMRES, for a factor that is too rough for plain refinement.
#pragma once

#include "engine/scaled_factor.hpp"

namespace sunder::engine {

/// Replaces each residual by its correction. Rows are in the analysis's order, and the columns in
/// the engine's own layout. It takes a strip of them at a time, of which it holds up to 41 copies.
void correct_by_gmres(const Sweeper& sweeper, bool transposed, const Columns& residuals,
                      Offset columns, const Work& work);

}  // namespace sunder::engine
