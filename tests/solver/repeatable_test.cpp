/// The same bits whatever the thread count and the earlier calls.
#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

/// Large enough for threads, with small and tiled fronts.
Graph mixed_graph() { return disjoint({grid(13, 12, 12), front_tree({{1, 330}, {2, 140, 290}})}); }

template <class Scalar>
std::vector<Complex> all_results(const Factor<Scalar>& f) {
  std::vector<Complex> results = diagonal_of(f).values;
  results.emplace_back(f.logdet());
  for (const int columns : {1, 5, 110}) {
    const Dense b = random_dense(static_cast<int>(f.report().n), columns, field_of<Scalar>);
    for (const Dense& x : {solved(f, b), sampled(f, b)}) {
      results.insert(results.end(), x.values.begin(), x.values.end());
    }
  }
  return results;
}

SOLVER_TEST(TheSameBitsAtEveryThreadCount) {
  const Matrix a = dominant(mixed_graph(), field);
  const std::vector<Complex> expected = all_results(factor_of<Scalar>(a, options));
  for (const int threads : {1, 2, 5}) {
    options.threads = threads;
    EXPECT_TRUE(all_results(factor_of<Scalar>(a, options)) == expected) << threads << " threads";
  }
}

SOLVER_TEST(TheSameBitsAfterOtherFactorizations) {
  const Sparse<Scalar> stored(dominant(mixed_graph(), field));
  Factor<Scalar> f = factor(stored.view(), options);
  const std::vector<Complex> expected = all_results(f);
  f.refactor(Sparse<Scalar>(dominant(mixed_graph(), field, 2)).values, 3);
  EXPECT_NE(f.logdet(), expected[f.report().n].real());
  EXPECT_THROW(f.refactor(stored.values, -4), NotPositiveDefiniteError);
  for (int run = 0; run < 2; ++run) {
    f.refactor(stored.values);
    EXPECT_TRUE(all_results(f) == expected);
  }
}

}  // namespace
}  // namespace sunder::test
