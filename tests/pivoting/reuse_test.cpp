/// What is done with a factor: sweeps, and factoring again in its memory.
#include "pivoting/pivoting_test.hpp"
#include "sunder/errors.hpp"

namespace sunder::test {
namespace {

void expect_the_same_bits(const Factors& a, const Factors& b) {
  EXPECT_TRUE(a.row_pivots == b.row_pivots && a.column_pivots == b.column_pivots);
  EXPECT_TRUE(a.l.values == b.l.values && a.d.values == b.d.values && a.u.values == b.u.values);
  EXPECT_EQ(a.summary.logdet, b.summary.logdet);
  EXPECT_EQ(a.summary.sign_real, b.summary.sign_real);
  EXPECT_EQ(a.summary.delayed, b.summary.delayed);
}

/// Most of the leaves' pivots pass through two small fronts.
Problem with_many_delays(Problem problem) {
  Pairing pairing(*problem.structure);
  pairing.pair_leaves_with_borders(12);
  problem.plant(pairing);
  return problem;
}

const std::vector<Level> funnel = {{1, 280}, {1, 3, 270}, {1, 5, 265}, {12, 14, 100}};

TEST_P(Pivoting, EveryKindOfSweep) {
  for (const std::vector<Level>& levels :
       {std::vector<Level>{{2, 6}, {2, 4, 5}, {2, 3, 4}}, {{1, 70}, {2, 37, 61}, {2, 9, 35}}}) {
    Problem problem = problem_on(levels);
    problem.fill_at_random();
    Subject subject(machine(), problem);
    const Factors factors = subject.factor(problem, {.threshold = 0.45});
    ASSERT_GT(factors.summary.delayed, 0);
    for (int bits = 0; bits < (form() == Form::general ? 16 : 8); ++bits) {
      const SweepKind kind{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0};
      for (const int columns : {1, 3, 70}) {
        expect_sweep(subject, factors, columns, kind, Layout::column_major);
        expect_sweep(subject, factors, columns, kind, Layout::row_major);
      }
    }
  }
}

TEST_P(Pivoting, SweepsOfManyColumnsThroughLargeFronts) {
  const Problem problem = with_many_delays(problem_on(funnel));
  Subject subject(machine(), problem, 3);
  const Factors factors = subject.factor(problem, {.threshold = planted_threshold});
  expect_sweep(subject, factors, 70);
  expect_sweep(subject, factors, 19, {.transposed = form() == Form::general}, Layout::row_major);
}

TEST_P(Pivoting, TheSameBitsOnAnyThreadsAndAfterAnyHistory) {
  const PivotRules rules{.threshold = form() == Form::general ? 0.8 : 0.4};
  Problem problem = problem_on({{1, 300}, {1, 270, 290}, {2, 20, 270}, {5, 11, 80}});
  const Problem other = with_many_delays(problem);
  problem.fill_at_random();
  const Dense one = random_dense(problem.n, 1, field());
  const Dense many = random_dense(problem.n, 70, field());

  Subject first(machine(), problem, 1);
  const Factors expected = first.factor(problem, rules);
  ASSERT_GT(expected.summary.delayed, 0);
  for (const int threads : {3, 7}) {
    Subject subject(machine(), problem, threads);
    if (threads == 3) subject.factor(other, rules);
    expect_the_same_bits(subject.factor(problem, rules), expected);
    EXPECT_TRUE(subject.sweep(one).values == first.sweep(one).values);
    EXPECT_TRUE(subject.sweep(many).values == first.sweep(many).values);
  }
}

TEST_P(Pivoting, RoomGrowsForDelaysAndIsRemembered) {
  const PivotRules rules{.threshold = planted_threshold};
  Problem calm = problem_on(funnel);
  calm.plant(Pairing(*calm.structure));
  const Problem delayed = with_many_delays(calm);
  Subject subject(machine(), calm, 3);
  const Factors calm_factors = subject.factor(calm, rules);
  EXPECT_EQ(subject.bytes(), subject.planned_bytes());

  const Factors delayed_factors = subject.factor(delayed, rules);
  const Offset grown = subject.bytes();
  EXPECT_GT(grown, subject.planned_bytes());
  expect_the_same_bits(subject.factor(calm, rules, grown), calm_factors);
  expect_the_same_bits(subject.factor(delayed, rules, grown), delayed_factors);
  EXPECT_EQ(subject.bytes(), grown);
}

TEST_P(Pivoting, GrowthPastTheLimitThrowsAndLeavesTheBackEndUsable) {
  const PivotRules rules{.threshold = planted_threshold};
  const Problem problem = with_many_delays(problem_on(funnel));
  Subject unlimited(machine(), problem, 2);
  const Factors expected = unlimited.factor(problem, rules);
  const Offset growth = unlimited.bytes() - unlimited.planned_bytes();
  for (const Offset allowed : {Offset{0}, growth / 4}) {
    Subject subject(machine(), problem, 2);
    const Offset limit = subject.planned_bytes() + allowed;
    EXPECT_THROW(subject.factor(problem, rules, limit), MemoryError);
    EXPECT_LE(subject.bytes(), limit);
    expect_the_same_bits(subject.factor(problem, rules), expected);
  }
}

}  // namespace
}  // namespace sunder::test
