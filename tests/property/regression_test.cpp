/// Faults that random cases found, each on matrices of its own.
#include <gtest/gtest.h>

#include <array>

#include "property/random.hpp"
#include "sunder/sunder.hpp"
#include "support/arrays.hpp"
#include "support/square.hpp"

namespace sunder::test::property {
namespace {

class Regression : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (GetParam().type == Device::Type::cuda && cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  }

  static Factor<double> factor_of(const Dense& a, bool allow_singular) {
    return factor(Sparse<double>(a.rows, nonzeros(a)).view(),
                  {.device = GetParam(), .allow_singular = allow_singular});
  }
};

Dense wildly_scaled(Dense a, bool symmetric, Random& random) {
  for (int k = 0; k < a.rows; ++k) {
    const double row = std::ldexp(1, random.between(-120, 120));
    const double column = symmetric ? row : std::ldexp(1, random.between(-120, 120));
    for (int other = 0; other < a.rows; ++other) {
      a(k, other) *= row;
      a(other, k) *= column;
    }
  }
  return a;
}

/// Without a whole matching, the matching's scaling keeps much of the caller's.
TEST_P(Regression, TheRankOfAMatrixWithEmptyRowsOwesNothingToItsScales) {
  Random random(1);
  for (unsigned seed = 1; seed <= 20; ++seed) {
    Dense a = unsymmetric(band(40, 2), 0, {}, seed);
    for (int i = 0; i < a.rows; ++i) a(i, i) = 5;
    for (int j = 0; j < a.rows; ++j) a(seed, j) = a(seed + 15, j) = 0;
    EXPECT_EQ(factor_of(wildly_scaled(a, false, random), true).report().rank, 38) << seed;
  }
}

/// In about one of ten, a pivot that should be zero is above the default tolerance.
TEST_P(Regression, TheRankOfAProductIsItsInnerSize) {
  Random random(2);
  const auto integers = [&](int rows, int columns) {
    Dense a(rows, columns);
    for (Complex& value : a.values) value = random.between(-9, 9);
    return a;
  };
  for (int round = 0; round < 40; ++round) {
    const Dense left = integers(100, 50);
    EXPECT_EQ(factor_of(product(left, integers(50, 100)), true).report().rank, 50) << round;
  }
}

/// The first values have their columns matched, so the second need an analysis of their own.
TEST_P(Regression, TheRankIsFullAfterTheKindChangesToSymmetric) {
  Random random(3);
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const Dense general = unsymmetric(random_graph(30, 120), 0, {}, seed);
    const Dense tame = mirrored(general, true);
    Factor<double> f = factor_of(general, true);
    f.refactor(Sparse<double>(tame.rows, nonzeros(wildly_scaled(tame, true, random))).values);
    EXPECT_EQ(f.report().rank, 30) << seed;
    EXPECT_TRUE(f.report().warnings.empty()) << seed;
  }
}

/// The scaling for the first values is as good for the second on the diagonal, but so steep that
/// single precision loses the entries far from it.
TEST_P(Regression, ASteepScalingOfOtherValuesGivesWay) {
  const int n = 16;
  const auto triangle = [&](double diagonal) {
    Dense a(n, n);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) a(i, j) = i == j ? diagonal : 1;
    }
    return a;
  };
  Factor<float> f = factor(Sparse<float>(n, nonzeros(triangle(0x1p-15))).view(),
                           {.device = GetParam(), .matching = Switch::on, .refine = Switch::off});
  f.refactor(Sparse<float>(n, nonzeros(triangle(4))).values);
  const Dense b = random_dense(n, 1, field_of<float>);
  Array<float> x(b);
  f.solve(x.view(), x.view());
  EXPECT_LT(errors_of(triangle(4), b, x.dense()).backward, 1e-6);
}

/// The triangle's pivots are all 1, and its condition number is about 2⁶⁰.
TEST_P(Regression, ASmallPivotStaysIfAnotherPartLooksSingular) {
  Dense a(62, 62);
  for (int j = 0; j < 60; ++j) {
    for (int i = 0; i <= j; ++i) a(i, j) = i == j ? 1 : -1;
  }
  a(60, 60) = a(60, 61) = a(61, 60) = 1;
  a(61, 61) = 1 + 0x1p-33;
  const Report report = factor_of(a, true).report();
  EXPECT_EQ(report.rank, 62);
  EXPECT_NEAR(report.logdet.value(), std::log(0x1p-33), 1e-9);
}

TEST_P(Regression, ASteepMatchingHidesNoZeroPivot) {
  Dense a = from_rows({{8, 0, 0, 0, 0, 5},
                       {0, 0, -1, 0, 2, 8},
                       {-3, 7, 0, 0, 6, 7},
                       {5, 6, 0, 4, 0, 0},
                       {-2, 8, 0, 0, 0, 1},
                       {-16, 54, 0, 0, 12, 19}});
  const std::array rows{10, -10, -15, 15, -33, -6};
  const std::array columns{-16, -2, 16, 29, 4, -9};
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) a(i, j) *= std::ldexp(1, rows[i] + columns[j]);
  }
  EXPECT_FALSE(factor_of(a, true).report().warnings.empty());
}

INSTANTIATE_TEST_SUITE_P(, Regression, testing::Values(Device::cpu(), Device::cuda()),
                         [](const auto& named) { return to_string(named.param); });

}  // namespace
}  // namespace sunder::test::property
