#include "scale/balance.hpp"

#include <cmath>
#include <numeric>
#include <vector>

namespace sunder {
namespace {

constexpr int most_steps = 100;

/// A number for each row, and then one for each column.
using Lines = std::vector<double>;

/// For each line, the sum of `term(row, column, level)` over its entries. Both are places in
/// `Lines`.
template <class Term>
Lines line_sums(const LevelMatrix& matrix, const Term& term) {
  const Offset n = matrix.size();
  Lines sums(2 * n);
  for (Index i = 0; i < n; ++i) {
    for (const auto [j, level] : matrix.row(i)) {
      const double value = term(i, n + j, level);
      sums[i] += value;
      sums[n + j] += value;
    }
  }
  return sums;
}

}  // namespace

/// Conjugate gradients on the normal equations, preconditioned by the lines' lengths.
LevelScaling least_squares_scaling(const LevelMatrix& matrix) {
  const Lines lengths = line_sums(matrix, [](Offset, Offset, Level) { return 1; });
  Lines residual = line_sums(matrix, [](Offset, Offset, Level level) { return -level; });
  const std::size_t count = lengths.size();
  const auto mean = [&](std::size_t k) { return lengths[k] == 0 ? 0 : residual[k] / lengths[k]; };
  Lines scaling(count);
  Lines direction(count);
  double last_size = HUGE_VAL;
  for (int step = 0; step < most_steps; ++step) {
    double size = 0;
    for (std::size_t k = 0; k < count; ++k) size += residual[k] * mean(k);
    if (size <= static_cast<double>(count)) break;
    for (std::size_t k = 0; k < count; ++k)
      direction[k] = mean(k) + size / last_size * direction[k];
    last_size = size;

    const Lines image =
        line_sums(matrix, [&](Offset i, Offset j, Level) { return direction[i] + direction[j]; });
    const double length =
        size / std::inner_product(image.begin(), image.end(), direction.begin(), 0.0);
    for (std::size_t k = 0; k < count; ++k) {
      scaling[k] += length * direction[k];
      residual[k] -= length * image[k];
    }
  }

  const Offset n = matrix.size();
  LevelScaling rounded{Buffer<Level>(n), Buffer<Level>(n)};
  for (Offset k = 0; k < n; ++k) {
    rounded.rows[k] = std::llrint(scaling[k]);
    rounded.columns[k] = std::llrint(scaling[n + k]);
  }
  return rounded;
}

}  // namespace sunder
