#include "pivoting/pivoting_test.hpp"

#include <algorithm>
#include <cmath>

namespace sunder::test {
namespace {

void add_settings(std::vector<Setting>& all, const Machine& (*machine)(), const std::string& name) {
  for (const bool complex : {false, true}) {
    for (const bool single : {false, true}) {
      const Field field{complex, single};
      const std::string stem = name + (complex ? "_complex" : "") + (single ? "_float" : "_double");
      all.push_back({machine, field, Form::symmetric, stem + "_symmetric"});
      all.push_back({machine, field, Form::general, stem + "_general"});
      if (complex || !single) all.push_back({machine, field, Form::hermitian, stem + "_hermitian"});
    }
  }
}

std::vector<Setting> settings() {
  std::vector<Setting> all;
  add_settings(all, cpu_machine, "cpu");
#ifdef SUNDER_TEST_GPU
  add_settings(all, gpu_machine, "gpu");
#endif
  return all;
}

bool is_permutation(std::vector<Index> order, const std::vector<Index>& natural) {
  std::sort(order.begin(), order.end());
  return order == natural;
}

void expect_summary_of_d(const Problem& problem, const Factors& factors) {
  const Dense& d = factors.d;
  Offset zero = 0;
  double log = 0;
  double smallest = HUGE_VAL;
  double largest = 0;
  for (Index k = 0; k < problem.n; ++k) {
    if (problem.form == Form::hermitian) {
      ASSERT_EQ(d(k, k).imag(), 0) << "pivot " << k;
    }
    double size = std::abs(d(k, k));
    double determinant = size;
    if (k + 1 < problem.n && d(k + 1, k) != 0.0) {
      ASSERT_TRUE(problem.form != Form::general) << "a 2×2 block at " << k;
      ASSERT_TRUE(k + 2 == problem.n || d(k + 2, k + 1) == 0.0) << "blocks overlap at " << k;
      ASSERT_TRUE(factors.l(k + 1, k) == 0.0) << "L is not zero inside the block at " << k;
      determinant = std::abs(d(k, k) * d(k + 1, k + 1) - d(k + 1, k) * d(k, k + 1));
      size = std::max({size, std::abs(d(k + 1, k)), std::abs(d(k + 1, k + 1))});
      smallest = std::min(smallest, determinant / size);
      ++k;
    } else if (size == 0) {
      ++zero;
      continue;
    } else {
      smallest = std::min(smallest, size);
    }
    largest = std::max(largest, size);
    log += std::log(determinant);
  }
  const PivotSummary& summary = factors.summary;
  const double close = 32 * problem.field.epsilon();
  EXPECT_EQ(summary.zero, zero);
  EXPECT_EQ(summary.positive + summary.negative + summary.zero, problem.n);
  EXPECT_NEAR(summary.logdet, log, close * (problem.n + 10 * std::abs(log)));
  EXPECT_NEAR(summary.largest, largest, close * largest);
  EXPECT_TRUE(summary.smallest == smallest || std::abs(summary.smallest / smallest - 1) <= close)
      << summary.smallest << " for " << smallest;
}

}  // namespace

void Pivoting::expect_valid(const Problem& problem, const PivotRules& rules,
                            const Factors& factors) {
  const FrontTree& tree = problem.structure->tree;
  ASSERT_EQ(factors.summary.not_finite, 0);
  ASSERT_EQ(factors.summary.out_of_room, 0);
  ASSERT_TRUE(is_permutation(factors.row_pivots, tree.order));
  ASSERT_TRUE(is_permutation(factors.column_pivots, tree.order));
  EXPECT_TRUE(form() == Form::general || factors.row_pivots == factors.column_pivots);
  expect_summary_of_d(problem, factors);

  if (rules.static_pivot == 0) {
    const double threshold =
        std::min(rules.threshold, form() == Form::general ? 1 : most_symmetric_threshold);
    EXPECT_LE(largest_magnitude(factors.l) * threshold, 1 + 64 * field().epsilon());
    EXPECT_EQ(factors.summary.perturbed, 0);
  }
  const Gap gap = product_gap(factors, problem.m);
  EXPECT_LE(gap.size, 64 * field().epsilon() + 4 * rules.zero_tolerance)
      << "at row " << gap.row << " and column " << gap.column << " of " << problem.n
      << " in final order; the fronts took " << testing::PrintToString(factors.front_pivots);
}

void Pivoting::expect_determinant(const Problem& problem, const PivotSummary& summary,
                                  double tolerance) {
  const Determinant expected = determinant_of(problem.m);
  EXPECT_NEAR(summary.logdet, expected.log, tolerance);
  EXPECT_NEAR(summary.sign_real, expected.sign.real(), tolerance);
  EXPECT_NEAR(summary.sign_imaginary, expected.sign.imag(), tolerance);
}

void Pivoting::expect_sweep(const Subject& subject, const Factors& factors, int columns,
                            SweepKind kind, Layout layout) {
  const Dense b = random_dense(factors.l.rows, columns, field(), columns);
  EXPECT_LE(sweep_gap(factors, kind, b, subject.sweep(b, kind, layout)), 64 * field().epsilon())
      << columns << " columns " << (layout == Layout::row_major ? "by rows" : "by columns")
      << " with " << (kind.lower ? "L" : "") << (kind.diagonal ? "D" : "")
      << (kind.upper ? "U" : "") << (kind.transposed ? ", transposed" : "");
}

Factors Pivoting::checked_factors(const Problem& problem, const PivotRules& rules) {
  Subject subject(machine(), problem, 2);
  Factors factors = subject.factor(problem, rules);
  expect_valid(problem, rules, factors);
  if (HasFatalFailure() || factors.summary.zero > 0) return factors;
  expect_sweep(subject, factors, 1);
  expect_sweep(subject, factors, 3, {.transposed = form() == Form::general});
  return factors;
}

Factors Pivoting::checked_planted(Problem& problem, const Pairing& pairing) {
  const Offset negative = problem.plant(pairing);
  Factors factors = checked_factors(problem, {.threshold = planted_threshold});
  EXPECT_EQ(factors.summary.delayed, pairing.delays());
  EXPECT_EQ(factors.summary.zero, 0);
  if (problem.is_hermitian()) {
    EXPECT_EQ(factors.summary.negative, negative);
  }
  expect_determinant(problem, factors.summary, 32 * problem.n * field().epsilon());
  return factors;
}

INSTANTIATE_TEST_SUITE_P(Every, Pivoting, testing::ValuesIn(settings()),
                         testing::PrintToStringParamName());

}  // namespace sunder::test
