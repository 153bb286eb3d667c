/// Each way of finding a pivot, forced by a matrix that leaves no other.
#include <cmath>

#include "pivoting/pivoting_test.hpp"

namespace sunder::test {
namespace {

TEST_P(Pivoting, AStrongDiagonalIsTakenInItsOrder) {
  const std::vector<std::vector<Level>> shapes = {{{1, 1}},
                                                  {{3, 2}},
                                                  {{1, 5}, {3, 3, 4}, {2, 1, 3}},
                                                  {{2, 33}, {2, 17, 31}, {3, 7, 20}},
                                                  {{1, 150}, {2, 70, 131}, {2, 9, 67}}};
  for (const std::vector<Level>& levels : shapes) {
    Problem problem = problem_on(levels);
    SCOPED_TRACE(testing::Message() << "n = " << problem.n);
    const Factors factors = checked_planted(problem, Pairing(*problem.structure));
    EXPECT_EQ(factors.row_pivots, problem.structure->tree.order);
    EXPECT_EQ(factors.column_pivots, problem.structure->tree.order);
  }
}

TEST_P(Pivoting, TheExchangeMatrixHasDeterminantMinusOne) {
  for (const std::vector<Level>& levels : {std::vector<Level>{{1, 2}}, {{1, 1}, {1, 1, 1}}}) {
    Problem problem = problem_on(levels);
    problem.m(0, 1) = problem.m(1, 0) = 1;
    const PivotSummary summary = checked_factors(problem, {}).summary;
    EXPECT_EQ(summary.logdet, 0);
    EXPECT_EQ(summary.sign_real, -1);
    EXPECT_EQ(summary.delayed, levels.size() - 1);
    if (problem.is_hermitian()) {
      EXPECT_EQ(summary.negative, 1);
    }
  }
}

TEST_P(Pivoting, APairLiesAcrossEachBlockEdge) {
  // In a root, and in a front with a border.
  for (const std::vector<Level>& levels : {std::vector<Level>{{1, 270}}, {{1, 40}, {1, 261, 37}}}) {
    Problem problem = problem_on(levels);
    Pairing pairing(*problem.structure);
    for (const Index edge : {16, 32, 64, 128, 256}) pairing.pair(edge - 1, edge);
    const Factors factors = checked_planted(problem, pairing);
    int blocks = 0;
    for (Index k = 1; k < problem.n; ++k) blocks += factors.d(k, k - 1) != 0.0 ? 1 : 0;
    EXPECT_EQ(blocks, form() == Form::general ? 0 : 5);
  }
}

TEST_P(Pivoting, AZeroDiagonalWithPartnersSideBySide) {
  Problem problem = problem_on({{1, 90}, {1, 140, 51}, {1, 20, 9}, {1, 2, 5}});
  Pairing pairing(*problem.structure);
  for (Index v = 0; v < problem.n; v += 2) pairing.pair(v, v + 1);
  checked_planted(problem, pairing);
}

TEST_P(Pivoting, AZeroDiagonalWithPartnersFarApart) {
  Problem problem = problem_on({{1, 50}, {1, 380, 45}});
  Pairing pairing(*problem.structure);
  const auto order = random_order(190);
  for (Index v = 0; v < 190; ++v) pairing.pair(v, 190 + static_cast<Index>(order[v]));
  for (Index v = 0; v < 25; ++v) pairing.pair(380 + v, 429 - v);
  checked_planted(problem, pairing);
}

TEST_P(Pivoting, TheBorderAloneFailsAPivot) {
  for (const int border : {1, 31, 200}) {
    Problem problem = problem_on({{1, border}, {1, 40, border}});
    problem.plant(Pairing(*problem.structure));
    problem.set(problem.n - 1, 17, 100);
    EXPECT_EQ(checked_factors(problem, {.threshold = 0.1}).summary.delayed, 1);
    EXPECT_EQ(checked_factors(problem, {.threshold = 0.001}).summary.delayed, 0);
  }
}

TEST_P(Pivoting, TheLastRowOfATallFrontFailsPivotsLateInTheirBlocks) {
  Problem problem = problem_on({{1, 300}, {1, 140, 300}});
  Pairing pairing(*problem.structure);
  for (const Index v : {4, 20, 90, 100}) pairing.pair(v, v + 1);
  problem.plant(pairing);
  problem.set(problem.n - 1, 29, 100);
  problem.set(problem.n - 2, 101, 100);
  EXPECT_GE(checked_factors(problem, {.threshold = 0.1}).summary.delayed, 2);
}

TEST_P(Pivoting, APivotIsDelayedAcrossEveryLevelIntoTheRoot) {
  Problem problem = problem_on({{1, 4}, {1, 3, 3}, {1, 40, 5}, {1, 2, 30}, {1, 1, 9}, {1, 6, 4}});
  Pairing pairing(*problem.structure);
  pairing.pair(2, problem.n - 1);
  ASSERT_EQ(pairing.delays(), 5);
  EXPECT_EQ(checked_planted(problem, pairing).front_pivots, (std::vector{5, 1, 2, 40, 3, 5}));
}

TEST_P(Pivoting, SmallFrontsDelayToManyLevels) {
  Problem problem = problem_on({{2, 14}, {2, 9, 12}, {3, 5, 13}, {2, 4, 11}});
  Pairing pairing(*problem.structure);
  pairing.pair_leaves_with_borders(2);
  ASSERT_GT(pairing.delays(), 70);
  checked_planted(problem, pairing);
}

TEST_P(Pivoting, DelaysFarOutnumberTheFrontsOwnPivots) {
  Problem problem = problem_on({{1, 200}, {1, 3, 198}, {1, 2, 199}, {2, 4, 190}, {9, 10, 120}});
  Pairing pairing(*problem.structure);
  pairing.pair_leaves_with_borders(11);
  ASSERT_GT(pairing.delays(), 600);
  checked_planted(problem, pairing);
}

TEST_P(Pivoting, ALargeFrontDelaysSomeOfItsColumns) {
  Problem problem = problem_on({{1, 120}, {1, 30, 110}, {1, 290, 133}});
  Pairing pairing(*problem.structure);
  const auto border = problem.structure->tree.border(0);
  for (Index i = 0; i < 96; ++i) pairing.pair(3 * i, border[i]);
  for (Index i = 0; i < 30; ++i) pairing.pair(3 * i + 1, 287 - 3 * i);
  checked_planted(problem, pairing);
}

TEST_P(Pivoting, FrontsThatEliminateNothing) {
  for (const int size : {3, 70}) {
    Problem problem = problem_on({{1, 2 * size}, {1, size, 2 * size}, {1, size, 3 * size}});
    Pairing pairing(*problem.structure);
    for (Index v = 0; v < 2 * size; ++v) pairing.pair(v, 2 * size + v);
    EXPECT_EQ(checked_planted(problem, pairing).front_pivots, (std::vector{0, 0, 4 * size}));
  }
}

TEST_P(Pivoting, RandomMatricesAtEveryThreshold) {
  const std::vector<std::vector<Level>> shapes = {
      {{1, 7}, {3, 4, 6}, {3, 2, 5}, {2, 1, 3}},
      {{1, 100}},
      {{1, 75}, {2, 45, 66}, {3, 12, 41}},
      {{1, 140}, {1, 150, 129}, {2, 33, 200}},
  };
  for (const std::vector<Level>& levels : shapes) {
    Problem problem = problem_on(levels);
    for (const double threshold : {0.01, 0.3, 1.0}) {
      SCOPED_TRACE(testing::Message() << "n = " << problem.n << ", threshold " << threshold);
      problem.fill_at_random(static_cast<unsigned>(100 * threshold));
      for (Index v = 0; v < problem.n; v += 3) problem.set(v, v, 0);
      const PivotSummary summary = checked_factors(problem, {.threshold = threshold}).summary;
      EXPECT_EQ(summary.zero, 0);
      if (!field().single) expect_determinant(problem, summary, 1e-7);
      if (problem.is_hermitian()) {
        EXPECT_EQ(summary.negative % 2 == 1, summary.sign_real < 0);
      }
    }
  }
}

/// Rows and columns of very different sizes, and a diagonal that is often weak.
TEST_P(Pivoting, BadlyScaledMatricesOnTreesOfManyShapes) {
  for (unsigned seed = 1; seed <= 6 && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const auto draws = random_order(seed % 3 == 0 ? 150 : 24, seed);
    const auto size = [&](int k) { return static_cast<int>(draws[k]) + 1; };
    Problem problem = problem_on({{1, size(0) + size(1)},
                                  {1, size(2), size(0) + size(1)},
                                  {2, 1 + size(3) / 4, size(2) + size(0)},
                                  {size(4) % 3, 1 + size(5) / 8, size(0)}});
    problem.fill_at_random(seed);
    const auto exponents = random_order(problem.n, seed);
    const auto scale = [&](Index v) {
      return std::ldexp(1.0, -static_cast<int>(exponents[v] % 7));
    };
    for (Index j = 0; j < problem.n; ++j) {
      for (Index i = 0; i < problem.n; ++i) problem.m(i, j) *= scale(i) * scale(j);
      if (seed % 2 == 0 && exponents[j] % 16 != 0) problem.set(j, j, 2);
    }
    EXPECT_EQ(checked_factors(problem, {.threshold = seed % 5 < 2 ? 0.01 : 0.2}).summary.zero, 0);
  }
}

TEST_P(Pivoting, ThresholdZeroRefusesOnlyAZero) {
  Problem problem = problem_on({{1, 40}, {2, 20, 30}});
  problem.plant(Pairing(*problem.structure));
  problem.set(0, 0, 1e-3);
  const Factors weak = checked_factors(problem, {.threshold = 0});
  EXPECT_EQ(weak.row_pivots, problem.structure->tree.order);
  problem.set(0, 0, 0);
  EXPECT_EQ(checked_factors(problem, {.threshold = 0}).summary.zero, 0);
}

TEST_P(Pivoting, ThresholdOneWithEntriesOfEqualSize) {
  Problem problem = problem_on({{1, 64}});
  const Complex turn = field().complex && form() != Form::hermitian ? Complex{0.6, 0.8} : 1;
  for_each_entry(*problem.structure, [&](Index i, Index j) {
    const double hadamard = __builtin_parity(i & j) == 0 ? 1 : -1;
    problem.set(i, j, hadamard * turn);
    problem.set(j, i, hadamard * turn);
  });
  const PivotSummary summary = checked_factors(problem, {.threshold = 1}).summary;
  EXPECT_NEAR(summary.logdet, 64 * std::log(8), 1000 * field().epsilon());
  if (problem.is_hermitian()) {
    EXPECT_EQ(summary.negative, 32);
  }
}

}  // namespace
}  // namespace sunder::test
