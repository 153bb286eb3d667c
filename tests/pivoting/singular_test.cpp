/// Zero pivots, static pivots, and the ends of the range of numbers.
#include <cmath>

#include "pivoting/pivoting_test.hpp"

namespace sunder::test {
namespace {

const std::vector<std::vector<Level>> shapes = {{{1, 6}, {2, 4, 5}, {2, 3, 4}},
                                                {{1, 215}, {1, 70, 210}, {2, 20, 70}}};

TEST_P(Pivoting, TheZeroMatrixHasOnlyZeroPivotsAndSolvesToZero) {
  for (const std::vector<Level>& levels : {shapes[0], shapes[1], {{1, 1}}}) {
    const Problem problem = problem_on(levels);
    Subject subject(machine(), problem);
    const Factors factors = subject.factor(problem, {});
    expect_valid(problem, {}, factors);
    EXPECT_EQ(factors.summary.zero, problem.n);
    for (const int columns : {1, 5}) {
      EXPECT_EQ(largest_magnitude(subject.sweep(random_dense(problem.n, columns, field()))), 0);
    }
  }
}

TEST_P(Pivoting, AZeroColumnIsAZeroPivotWhichLuFindsInTheRoot) {
  for (const std::vector<Level>& levels : shapes) {
    Problem problem = problem_on(levels);
    problem.plant(Pairing(*problem.structure));
    problem.clear_row_and_column(1);
    problem.clear_row_and_column(problem.n - 2);
    Subject subject(machine(), problem);
    const Factors factors = subject.factor(problem, {});
    expect_valid(problem, {}, factors);
    EXPECT_EQ(factors.summary.zero, 2);
    EXPECT_EQ(factors.summary.delayed, form() == Form::general ? 2 : 0);

    Dense consistent = random_dense(problem.n, 1, field());
    for (Index k = 0; k < problem.n; ++k) {
      if (factors.row_pivots[k] == 1 || factors.row_pivots[k] == problem.n - 2)
        consistent(k, 0) = 0;
    }
    EXPECT_LE(sweep_gap(factors, {}, consistent, subject.sweep(consistent)),
              64 * field().epsilon());
  }
}

TEST_P(Pivoting, TwoEqualRowsLeaveRankTwo) {
  Problem problem = problem_on({{1, 2}, {1, 1, 2}});
  problem.m(0, 0) = problem.m(0, 1) = problem.m(1, 0) = problem.m(1, 1) = problem.m(2, 2) = 1;
  const PivotSummary summary = checked_factors(problem, {}).summary;
  EXPECT_EQ(summary.zero, 1);
  EXPECT_EQ(summary.logdet, 0);
}

TEST_P(Pivoting, TheToleranceFindsARankThatRoundingHides) {
  constexpr Index rank = 50;
  Problem problem = problem_on({{1, 90}, {1, 10, 90}});
  problem.plant(Pairing(*problem.structure));
  const Dense core = problem.m;
  // Each later row and column is a multiple of an earlier one.
  const auto weight = [](Index v) { return v < rank ? 1 : 0.3; };
  for (Index j = 0; j < problem.n; ++j) {
    for (Index i = 0; i < problem.n; ++i) {
      problem.set(i, j, weight(i) * weight(j) * core(i % rank, j % rank));
    }
  }
  const PivotRules rules{.threshold = 0.1, .zero_tolerance = 200 * field().epsilon()};
  EXPECT_EQ(checked_factors(problem, rules).summary.zero, problem.n - rank);
}

TEST_P(Pivoting, ARootEndsWhenItsEntriesAreJustAboveTheTolerance) {
  Problem problem = problem_on({{1, 2}});
  problem.m(0, 0) = problem.m(1, 1) = 0.875;
  problem.m(0, 1) = problem.m(1, 0) = 1.125;
  const PivotSummary summary = checked_factors(problem, {.zero_tolerance = 1}).summary;
  EXPECT_GE(summary.zero, 1);
  EXPECT_GT(summary.smallest, 1);
}

TEST_P(Pivoting, StaticPivotsAreRaisedInPlaceWithTheirSigns) {
  constexpr double least = 0.25;
  for (const std::vector<Level>& levels : shapes) {
    for (const bool with_signs : {false, true}) {
      Problem problem = problem_on(levels);
      problem.plant(Pairing(*problem.structure));
      std::vector<std::int8_t> signs(problem.n);
      std::vector<double> raised(problem.n);
      Offset count = 0;
      // In turn: too small and of the wrong sign; large and of the wrong sign; of the right sign;
      // and too small, with no sign asked for.
      for (Index v = 0; v + 3 < problem.n; v += 7) {
        const double side = v % 2 == 0 ? 1 : -1;
        problem.set(v, v, -0.125 * side);
        problem.set(v + 1, v + 1, -side);
        problem.set(v + 2, v + 2, side);
        problem.set(v + 3, v + 3, 0.125 * side);
        signs[v] = signs[v + 1] = signs[v + 2] = static_cast<std::int8_t>(side);
        raised[v] = with_signs ? least * side : -least * side;
        raised[v + 1] = with_signs ? least * side : 0;
        raised[v + 3] = least * side;
        count += with_signs ? 3 : 2;
      }
      const PivotRules rules{.static_pivot = least, .signs = with_signs ? signs.data() : nullptr};
      Subject subject(machine(), problem);
      const Factors factors = subject.factor(problem, rules);
      EXPECT_EQ(factors.summary.perturbed, count);
      EXPECT_EQ(factors.summary.delayed, 0);
      ASSERT_EQ(factors.row_pivots, problem.structure->tree.order);
      ASSERT_EQ(factors.column_pivots, problem.structure->tree.order);

      // The factors are those of a matrix that differs only at the raised pivots.
      for (Index v = 0; v < problem.n; ++v) {
        if (raised[v] == 0) continue;
        EXPECT_EQ(factors.d(v, v), Complex{raised[v]}) << v;
        problem.m(v, v) = 0;
        for (Index k = 0; k <= v; ++k) {
          problem.m(v, v) += factors.l(v, k) * factors.d(k, k) * factors.u(k, v);
        }
      }
      expect_valid(problem, rules, factors);
      expect_sweep(subject, factors, 2);
    }
  }
}

TEST_P(Pivoting, OverflowIsReportedAndTheNextFactorIsGood) {
  const double huge = field().single ? 3e38 : 1.7e308;
  for (const std::vector<Level>& levels : shapes) {
    for (const PivotRules& rules :
         {PivotRules{}, {.threshold = 0}, {.threshold = 1}, {.static_pivot = 1e-3}}) {
      Problem problem = problem_on(levels);
      Subject subject(machine(), problem, 2);
      problem.fill_at_random();
      for (Complex& value : problem.m.values) value = field().nearest(value * huge);
      const PivotSummary summary = subject.factor(problem, rules).summary;
      EXPECT_NE(summary.not_finite, 0) << "n = " << problem.n << ", threshold " << rules.threshold;

      problem.plant(Pairing(*problem.structure));
      expect_valid(problem, rules, subject.factor(problem, rules));
    }
  }
}

TEST_P(Pivoting, AScaleNearTheEndsOfTheRangeChangesNoPivot) {
  Problem problem = problem_on(shapes[1]);
  Pairing pairing(*problem.structure);
  pairing.pair_leaves_with_borders(5);
  pairing.pair(10, 18);
  const Factors plain = checked_planted(problem, pairing);
  const int exponent = field().single ? 80 : 800;
  for (const int sign : {1, -1}) {
    Problem scaled = problem;
    for (Complex& value : scaled.m.values) value *= std::ldexp(1.0, sign * exponent);
    const Factors factors =
        Subject(machine(), problem).factor(scaled, {.threshold = planted_threshold});
    EXPECT_LE(product_gap(factors, scaled.m).size, 64 * field().epsilon());
    EXPECT_EQ(factors.row_pivots, plain.row_pivots);
    EXPECT_EQ(factors.summary.negative, plain.summary.negative);
    EXPECT_NEAR(factors.summary.logdet - sign * exponent * problem.n * std::log(2),
                plain.summary.logdet, 1e-3);
  }
}

}  // namespace
}  // namespace sunder::test
