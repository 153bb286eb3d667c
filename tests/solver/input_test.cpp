/// The forms in which a matrix may be given.
#include <cmath>

#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

std::vector<Storage> every_storage() {
  std::vector<Storage> all;
  for (const Format format : {Format::csr, Format::csc, Format::coo}) {
    for (const Triangle triangle : {Triangle::full, Triangle::lower, Triangle::upper}) {
      for (int variant = 0; variant < 8; ++variant) {
        all.push_back(
            {format, triangle, variant % 2 == 0 ? 32 : 64, variant / 2 % 2, variant >= 4});
      }
    }
  }
  return all;
}

SOLVER_TEST(EveryStorageGivesTheSameMatrix) {
  const Matrix a = dominant(random_graph(60, 150), field);
  const double logdet = logdet_of(cholesky(a));
  for (const Storage& storage : every_storage()) {
    SCOPED_TRACE(testing::Message()
                 << "format " << static_cast<int>(storage.format) << ", triangle "
                 << static_cast<int>(storage.triangle) << ", " << storage.bits << " bits, base "
                 << storage.base << ", untidy " << storage.untidy);
    options.triangle = storage.triangle;
    const Factor<Scalar> f = factor(Sparse<Scalar>(a, storage).view(), options);
    EXPECT_LE(backward_error(f, a), stable(field));
    EXPECT_NEAR(f.logdet(), logdet, logdet * stable(field));
  }
}

SOLVER_TEST(TheOtherTriangleIsNotRead) {
  const Matrix a = dominant(grid(7, 6), field);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    std::vector<Entry> entries = entries_of(a);
    for (Entry& entry : entries) {
      const bool read =
          triangle == Triangle::lower ? entry.row >= entry.column : entry.row <= entry.column;
      if (!read) entry.value = std::nan("");
    }
    options.triangle = triangle;
    EXPECT_LE(backward_error(factor(Sparse<Scalar>(a.n, entries).view(), options), a),
              stable(field));
  }
}

SOLVER_TEST(AsymmetryAtRoundingLevelIsAccepted) {
  const Matrix a = dominant(grid(7, 6), field);
  std::vector<Entry> entries = entries_of(a);
  for (Entry& entry : entries) {
    if (entry.row < entry.column) entry.value *= 1 + 4 * field.epsilon();
  }
  EXPECT_LE(backward_error(factor(Sparse<Scalar>(a.n, entries).view(), options), a), stable(field));
}

SOLVER_TEST(TheEmptyMatrixHasDeterminantOne) {
  Factor<Scalar> f = factor(SparseView<Scalar>{}, options);
  f.refactor({});
  f.check();
  f.diagonal({});
  f.row_order({});
  f.sample({nullptr, 0, 3}, {nullptr, 0, 3});
  EXPECT_EQ(f.solve({nullptr, 0, 3}, {nullptr, 0, 3}, {.measure_errors = true}).backward_error,
            0.0);
  EXPECT_EQ(f.logdet(), 0);
  EXPECT_EQ(f.report().n, 0);
  EXPECT_EQ(f.report().rank, 0);
}

SOLVER_TEST(OneByOneIsExact) {
  const Factor<Scalar> f = factor_of<Scalar>({1, {{0, 0, 4}}}, options);
  EXPECT_NEAR(solved(f, identity(1))(0, 0).real(), 0.25, field.epsilon());
  EXPECT_NEAR(sampled(f, identity(1))(0, 0).real(), 0.5, field.epsilon());
  EXPECT_NEAR(f.logdet(), std::log(4), stable(field));
}

SOLVER_TEST(AShiftFillsADiagonalThatIsNotStored) {
  const Sparse<Scalar> stored(Matrix{3, {{2, 0, 1}}});
  const Factor<Scalar> f(analyze(stored.view(), options), stored.values, 2);
  EXPECT_LE(backward_error(f, {3, {{2, 0, 1}, {0, 0, 2}, {1, 1, 2}, {2, 2, 2}}}), stable(field));
  EXPECT_NEAR(f.logdet(), std::log(6), stable(field));
}

SOLVER_TEST(AFactorKeepsItsOwnValues) {
  const Matrix a = dominant(grid(9, 9), field);
  Sparse<Scalar> stored(a);
  const Factor<Scalar> f = factor(stored.view(), options);
  stored.values.assign(stored.values.size(), Scalar{7});
  Array<Scalar> x(random_dense(a.n, 1, field));
  EXPECT_LE(f.solve(x.view(), x.view(), {.measure_errors = true}).backward_error.value(),
            stable(field));
}

}  // namespace
}  // namespace sunder::test
