/// The least-squares scaling against its definition.
#include "scale/balance.hpp"

#include <gtest/gtest.h>

#include "scale/matching.hpp"
#include "scale/triplets.hpp"

namespace sunder::test {
namespace {

/// Entries of size 1 under scales of up to 1e±40. The first row and the last column are empty.
Triplets scaled_ones(Index n, Random& random) {
  std::vector<double> scales(2 * n);
  for (double& scale : scales) scale = random_value(random, 40);
  Triplets matrix{n};
  for (Index i = 1; i < n; ++i) {
    for (Index j = 0; j + 1 < n; ++j) {
      if (below(random, n) < 4) matrix.add(i, j, scales[i] * scales[n + j]);
    }
  }
  return matrix;
}

Level farthest_level(const LevelMatrix& matrix, const LevelScaling& scaling) {
  Level farthest = 0;
  for (Index i = 0; i < matrix.size(); ++i) {
    for (const auto [j, level] : matrix.row(i)) {
      farthest = std::max(farthest, std::abs(level + scaling.rows[i] + scaling.columns[j]));
    }
  }
  return farthest;
}

TEST(Balance, UndoesAnyScalesAndAMatchingKeepsThat) {
  Random random(1);
  for (const Index n : {1, 2, 10, 60, 300}) {
    const LevelMatrix matrix = scaled_ones(n, random).levels();
    const LevelScaling scaling = least_squares_scaling(matrix);
    EXPECT_LT(farthest_level(matrix, scaling), octave) << n;
    EXPECT_LT(farthest_level(matrix, maximum_product_matching(matrix, scaling.columns).scaling),
              2 * octave)
        << n;
    if (n >= 10) {
      EXPECT_GT(farthest_level(matrix, maximum_product_matching(matrix).scaling), 30 * octave) << n;
    }
  }
}

/// No scaling changes a₀₀a₁₁ / a₀₁a₁₀, so the four entries share its eight octaves.
TEST(Balance, SharesWhatNoScalingRemoves) {
  Triplets entries{2};
  entries.add(0, 0, 256e-30);
  entries.add_both(0, 1, 1);
  entries.add(1, 1, 1e30);
  const LevelMatrix matrix = entries.levels();
  EXPECT_NEAR(farthest_level(matrix, least_squares_scaling(matrix)), 2 * octave, 4);
}

}  // namespace
}  // namespace sunder::test
