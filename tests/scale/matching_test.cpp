/// The matching against brute force, and its scalings against their definition.
#include "scale/matching.hpp"

#include <gtest/gtest.h>

#include "scale/exponents.hpp"
#include "scale/pairs.hpp"
#include "scale/triplets.hpp"
#include "scale/weak_diagonal.hpp"

namespace sunder::test {
namespace {

/// The entries that are not zero, and log₂ of their product.
std::pair<Index, double> worth(const Triplets& matrix, const std::vector<Index>& columns) {
  std::pair<Index, double> sum = {0, 0};
  for (std::size_t k = 0; k < matrix.values.size(); ++k) {
    if (columns[matrix.rows[k]] != matrix.columns[k] || matrix.values[k] == 0) continue;
    sum = {sum.first + 1, sum.second + std::log2(std::fabs(matrix.values[k]))};
  }
  return sum;
}

std::pair<Index, double> best_worth(const Triplets& matrix) {
  Order columns = natural_order(matrix.n);
  std::pair<Index, double> best = worth(matrix, columns);
  while (std::next_permutation(columns.begin(), columns.end())) {
    best = std::max(best, worth(matrix, columns));
  }
  return best;
}

/// With full rank, these inequalities prove that no matching has a larger product.
void expect_duals(const LevelMatrix& matrix, const RowMatching& matching) {
  Order sorted = matching.columns;
  std::ranges::sort(sorted);
  ASSERT_EQ(sorted, natural_order(matrix.size()));
  Index matched = 0;
  for (Index i = 0; i < matrix.size(); ++i) {
    for (const auto [j, level] : matrix.row(i)) {
      const Level scaled = level + matching.scaling.rows[i] + matching.scaling.columns[j];
      ASSERT_LE(scaled, 0);
      if (j != matching.columns[i]) continue;
      ++matched;
      ASSERT_TRUE(scaled == 0 || matching.rank < matrix.size());
    }
  }
  EXPECT_EQ(matched, matching.rank);
}

TEST(Matching, HasTheRankAndTheProductThatBruteForceFinds) {
  Random random(1);
  int singular = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const Index n = 1 + trial % 6;
    Triplets matrix = random_matrix(random, n, 25 + trial % 70, trial % 5 == 0 ? 300 : trial % 5);
    if (trial % 7 == 0 && !matrix.values.empty()) matrix.values[0] = 0;
    const LevelMatrix levels = matrix.as(trial % 4 == 0 ? Format::csc : Format::csr).levels();
    const RowMatching matching = maximum_product_matching(levels);
    expect_duals(levels, matching);
    const auto [rank, product] = best_worth(matrix);
    ASSERT_EQ(matching.rank, rank);
    singular += rank < n ? 1 : 0;
    if (rank < n) continue;
    EXPECT_NEAR(worth(matrix, matching.columns).second, product, 1.0 * n / octave);
  }
  EXPECT_GT(singular, 50);
  EXPECT_LT(singular, 400);
}

TEST(Matching, ProvesItselfOnLargerMatrices) {
  Random random(2);
  for (const int percent : {1, 2, 10, 100}) {
    for (const double decades : {0.0, 0.1, 3.0, 300.0}) {
      const LevelMatrix levels = random_matrix(random, 300, percent, decades).levels();
      expect_duals(levels, maximum_product_matching(levels));
    }
  }
}

TEST(Matching, TakesDenseRowsWhoseEntriesAreTheLargest) {
  constexpr Index n = 20'000, dense = 5;
  Random random(3);
  Triplets matrix{n + dense};
  for (Index i = 0; i < n; ++i) {
    matrix.add(i, i, random_value(random, 1));
    for (Index k = 0; k < dense; ++k) matrix.add_both(n + k, i, 1e6 * random_value(random, 2));
  }
  const LevelMatrix levels = matrix.levels();
  const RowMatching matching = maximum_product_matching(levels);
  EXPECT_EQ(matching.rank, n + dense);
  expect_duals(levels, matching);
}

TEST(Matching, KeepsTheDiagonalAmongEqualEntriesAndInEmptyRows) {
  Triplets matrix{6};
  for (const Index i : {0, 2, 3, 5}) {
    for (const Index j : {0, 2, 3, 5}) matrix.add(i, j, i < j ? -3 : 3);
  }
  const RowMatching matching = maximum_product_matching(matrix.levels());
  EXPECT_EQ(matching.columns, natural_order(6));
  EXPECT_EQ(matching.rank, 4);
}

TEST(Matching, IgnoresEntriesThatAreNotFinite) {
  const Triplets matrix{2, {0, 0, 1, 1}, {0, 1, 0, 1}, {HUGE_VAL, 1, 1, std::nan("")}};
  EXPECT_EQ(maximum_product_matching(matrix.levels()).columns, Order({1, 0}));
}

TEST(Exponents, BringMatchedEntriesNearOneAndNoOtherAbove) {
  Random random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const bool symmetric = trial % 2 == 0;
    const Triplets matrix = random_matrix(random, 20, 70, trial < 50 ? 3 : 300, symmetric);
    const LevelMatrix levels = matrix.levels(symmetric ? Reading::upper : Reading::whole);
    const RowMatching matching = maximum_product_matching(levels);
    const Exponents exponents = exponents_of(levels, matching.scaling, symmetric, 1022);
    ASSERT_EQ(std::ssize(exponents.rows), matrix.n);
    EXPECT_TRUE(!symmetric || exponents.rows == exponents.columns);
    for (std::size_t k = 0; k < matrix.values.size(); ++k) {
      const Index i = matrix.rows[k];
      const Index j = matrix.columns[k];
      const double scaled =
          std::ldexp(std::fabs(matrix.values[k]), exponents.rows[i] + exponents.columns[j]);
      EXPECT_LT(scaled, 2.02);
      EXPECT_TRUE(j != matching.columns[i] || scaled > 0.49);
    }
  }
}

TEST(Exponents, AreLeftOutWhenTheyWouldOverflow) {
  Triplets matrix{100};
  for (Index i = 0; i < matrix.n; ++i) {
    matrix.add(i, i, 1);
    if (i > 0) matrix.add(i - 1, i, 16);
  }
  const LevelMatrix levels = matrix.levels();
  const LevelScaling scaling = maximum_product_matching(levels).scaling;
  EXPECT_TRUE(exponents_of(levels, scaling, false, 126).rows.empty());
  EXPECT_FALSE(exponents_of(levels, scaling, false, 200).rows.empty());
}

TEST(WeakDiagonal, IsJudgedAfterEquilibrationAndWhateverTheScale) {
  for (const double scale : {1e-250, 1e-30, 1.0, 7e30, 1e250}) {
    for (const double diagonal : {0.0, 1e-4, 0.1, 2.0}) {
      Triplets plain{30};
      Triplets graded{30};
      for (Index i = 0; i < 30; ++i) {
        for (Index j = std::max(i - 1, 0); j <= i; ++j) {
          plain.add_both(i, j, scale * (i == j ? diagonal : -1));
          graded.add_both(i, j, plain.values.back() * std::pow(1e8, i % 3 + j % 3));
        }
      }
      EXPECT_EQ(has_weak_diagonal(plain.levels()), diagonal < 0.01);
      EXPECT_EQ(has_weak_symmetric_diagonal(graded.levels()), diagonal < 0.01);
      EXPECT_TRUE(diagonal < 1 || !has_weak_diagonal(graded.levels()));
    }
  }
}

TEST(Pairs, CoverTheWeakRowsOfACycleAndLeaveTheStrongOnesAlone) {
  // The best matching is the whole cycle. It is odd, and only row 3 can stand alone.
  Triplets cycle{7};
  for (Index i = 0; i < 7; ++i) cycle.add_both(i, (i + 1) % 7, 1);
  cycle.add(3, 3, 0.5);
  const LevelMatrix levels = cycle.levels();
  EXPECT_EQ(find_pairs(levels, maximum_product_matching(levels)).mates,
            Order({6, 2, 1, none, 5, 4, 0}));

  const LevelMatrix strong = Triplets{2, {0, 0, 1, 1}, {0, 1, 0, 1}, {0.5, 1, 1, 0.5}}.levels();
  const RowMatching exchanged = maximum_product_matching(strong);
  EXPECT_EQ(exchanged.columns, Order({1, 0}));
  EXPECT_TRUE(find_pairs(strong, exchanged).empty());
}

TEST(Pairs, AreMutualAndJoinedByAnEntryEvenInASingularMatrix) {
  Random random(5);
  int paired = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Triplets matrix = random_matrix(random, 25, 3 + trial % 15, 2, true);
    const LevelMatrix levels = matrix.levels(Reading::lower);
    const auto [mates, follows] = find_pairs(levels, maximum_product_matching(levels));
    for (Index i = 0; i < matrix.n; ++i) {
      if (follows[i] != none) {
        ASSERT_TRUE(mates[i] == none && mates[follows[i]] == none && follows[follows[i]] == none);
        ASSERT_TRUE(matrix.at(i, follows[i]) != 0 && matrix.at(follows[i], follows[i]) != 0);
        ASSERT_EQ(std::ranges::count(follows, follows[i]), 1);
      }
      if (mates[i] == none) continue;
      ++paired;
      ASSERT_NE(mates[i], i);
      ASSERT_EQ(mates[mates[i]], i);
      ASSERT_NE(matrix.at(i, mates[i]), 0);
    }
  }
  EXPECT_GT(paired, 2000);
}

}  // namespace
}  // namespace sunder::test
