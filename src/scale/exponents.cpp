#include "scale/exponents.hpp"

#include <algorithm>
#include <cmath>

namespace sunder {

Exponents exponents_of(const LevelMatrix& matrix, const LevelScaling& scaling, bool symmetric,
                       int limit) {
  const Index n = matrix.size();
  if (n == 0) return {};
  // Rows may gain what columns lose. This much makes the largest exponent least.
  const auto [least_row, most_row] = std::ranges::minmax(scaling.rows);
  const auto [least_column, most_column] = std::ranges::minmax(scaling.columns);
  const double half_top = octave * matrix.top / 2;
  const double above = std::max(most_row - half_top, half_top - least_column);
  const double below = std::max(half_top - least_row, most_column - half_top);
  const double moved = (below - above) / 2;

  Exponents exponents = {std::vector<int>(n), std::vector<int>(n)};
  for (Index i = 0; i < n; ++i) {
    double row = (scaling.rows[i] + moved - half_top) / octave;
    double column = (scaling.columns[i] - moved - half_top) / octave;
    if (symmetric) row = column = (row + column) / 2;
    if (std::max(std::fabs(row), std::fabs(column)) > limit) return {};
    exponents.rows[i] = static_cast<int>(std::floor(row + 0.5));
    exponents.columns[i] = static_cast<int>(std::floor(column + 0.5));
  }
  return exponents;
}

}  // namespace sunder
