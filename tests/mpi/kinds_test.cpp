/// Every kind in every scalar type, on matrices whose eigenvalues are known.
#include <algorithm>

#include "mpi/ranks.hpp"

namespace sunder::test {
namespace {

template <class Scalar>
Report checked_report(const Problem& problem, const Options& options, Split split) {
  constexpr Field field = field_of<Scalar>;
  const Factor<Scalar> f = factor(Block<Scalar>(problem, split).view(), options);
  const double tolerance = field.single ? 2e-2 : 1e-9;
  expect_as_known(f.report(), problem, tolerance);
  EXPECT_EQ(f.slogdet().logdet, f.report().logdet);
  EXPECT_EQ(f.slogdet().sign, f.report().sign);

  for (const auto& [trans, columns, b_split] :
       {std::tuple(Trans::N, 3, Split::even), std::tuple(Trans::T, 1, Split::on_last),
        std::tuple(Trans::H, 1, Split::uneven)}) {
    const Dense b = random_dense(problem.n, columns, field);
    const Dense x = solved(f, b, b_split, trans);
    EXPECT_LE(errors_of(applied(problem, trans), b, x).backward, 30 * field.epsilon());
  }
  return f.report();
}

class Kinds : public testing::TestWithParam<std::tuple<Kind, bool, bool>> {
 protected:
  /// `shift` makes the matrix indefinite, and so is not for Cholesky.
  [[nodiscard]] Problem problem_of(const Spectrum& spectrum, double shift) const {
    return shifted_laplacian(spectrum, kind == Kind::spd ? 0.5 : shift, kind, field);
  }

  Report check(const Problem& problem, Split split, Ordering ordering = Ordering::automatic) {
    const auto real = field.single ? checked_report<float> : checked_report<double>;
    const auto complex =
        field.single ? checked_report<std::complex<float>> : checked_report<Complex>;
    // The options leave the small diagonal where it is, and accept only the best pivots.
    const Options options{
        .kind = kind, .ordering = ordering, .pivot_threshold = 1, .matching = Switch::off};
    return (field.complex ? complex : real)(problem, shared(options), split);
  }

  Kind kind = std::get<0>(GetParam());
  Field field{std::get<1>(GetParam()), std::get<2>(GetParam())};
};

void expect_all_own_subtrees(const Report& report) {
  if (ranks() == 1) return;
  EXPECT_GT(report.sharing.block_columns, 0);
  for (const OwnerReport& owner : report.sharing.owners) EXPECT_GT(owner.subtree_flops, 0);
}

TEST_P(Kinds, DividesAGridWhoseDiagonalIsSmall) {
  const Report report = check(problem_of(grid_spectrum(9, 10, 11), -5.8125), Split::uneven);
  EXPECT_EQ(report.delayed_pivots.value_or(0) > 0, kind != Kind::spd);
  expect_all_own_subtrees(report);
}

TEST_P(Kinds, DelaysEveryPivotOfTheSubtreesIntoTheSharedFront) {
  if (kind == Kind::spd) GTEST_SKIP() << "Cholesky delays nothing";
  // A GPU's analysis would merge the smaller matrix into one front.
  const int leaf = shared().device.type == Device::Type::cuda ? 48 : 24;
  constexpr int leaves = 6;
  const Problem root = problem_of(clique_spectrum(leaf * leaves), 0.75 - leaf * leaves);
  const Report report = check(under_empty_leaves(root, leaf), Split::on_first, Ordering::natural);
  // The analysis may merge the last leaves into the root.
  EXPECT_GE(report.delayed_pivots.value_or(0), 4 * leaf);
  expect_all_own_subtrees(report);
}

TEST_P(Kinds, SharesTheOneFrontOfADenseMatrix) {
  constexpr int n = 150;
  const Report report = check(problem_of(clique_spectrum(n), 0.75 - n), Split::even);
  EXPECT_EQ(report.tree.fronts, 1);
  const auto takes_part = [](const OwnerReport& owner) { return owner.shared_flops > 0; };
  EXPECT_TRUE(ranks() == 1 || std::ranges::count_if(report.sharing.owners, takes_part) > 1);
}

TEST_P(Kinds, TakesFewerRowsThanRanks) {
  for (int n = 1; n <= 4; ++n) check(problem_of(grid_spectrum(n), -1.125), splits[n - 1]);
}

std::string name_of(const testing::TestParamInfo<Kinds::ParamType>& info) {
  constexpr std::array kinds{"auto", "spd", "symmetric", "hermitian", "general"};
  const auto [kind, complex, single] = info.param;
  return std::string(kinds[static_cast<int>(kind)]) + (complex ? "_complex" : "") +
         (single ? "_float" : "_double");
}

INSTANTIATE_TEST_SUITE_P(, Kinds,
                         testing::Combine(testing::Values(Kind::spd, Kind::symmetric,
                                                          Kind::hermitian, Kind::general),
                                          testing::Bool(), testing::Bool()),
                         name_of);

}  // namespace
}  // namespace sunder::test
