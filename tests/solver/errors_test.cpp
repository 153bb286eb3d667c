/// Bad numbers: each is named in the caller's numbering, and the objects stay usable.
#include <cmath>

#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

const double nan = std::nan("");
constexpr double infinity = std::numeric_limits<double>::infinity();

std::string place(int row, int column) {
  return "row " + std::to_string(row) + ", column " + std::to_string(column);
}

std::vector<Entry> with_entry(std::vector<Entry> entries, const Entry& changed) {
  for (Entry& entry : entries) {
    if (entry.row == changed.row && entry.column == changed.column) entry = changed;
  }
  return entries;
}

/// The error of a factorization that must fail.
template <class Scalar>
NotPositiveDefiniteError failure_of(Factor<Scalar>& f, const Sparse<Scalar>& stored) {
  try {
    f.refactor(stored.values);
  } catch (const NotPositiveDefiniteError& error) {
    return error;
  }
  return {"nothing was thrown", -1, 1};
}

SOLVER_TEST(ANegativePivotIsNamedInEveryKindOfFront) {
  const Matrix good = dominant(front_tree({{1, 300}, {3, 50, 100}, {5, 6, 11}}), field);
  for (const int base : {0, 1}) {
    Factor<Scalar> f = factor(Sparse<Scalar>(good, {.base = base}).view(), options);
    for (const int row : {0, 47, 100, 230, 250, 400, good.n - 1}) {
      Matrix bad = good;
      bad.at(row, row) = -3;
      const auto error = failure_of(f, Sparse<Scalar>(bad, {.base = base}));
      EXPECT_EQ(error.row(), row + base);
      EXPECT_LE(error.pivot(), -3);
      const std::string words = "the pivot for row " + std::to_string(row + base) + " is -";
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
    f.refactor(Sparse<Scalar>(good).values);
    EXPECT_LE(backward_error(f, good), stable(field));
  }
}

SOLVER_TEST(TheFirstOfManyBadPivotsIsNamed) {
  Matrix a = dominant(grid(70, 70), field);
  Factor<Scalar> f = factor_of<Scalar>(a, options);
  const std::vector<std::int64_t> order = order_of(f);
  for (int k = 1500; k < a.n; k += 100) {
    a.at(static_cast<int>(order[k]), static_cast<int>(order[k])) = -1;
  }
  const Sparse<Scalar> stored(a);
  for (int run = 0; run < 3; ++run) EXPECT_EQ(failure_of(f, stored).row(), order[1500]);
}

SOLVER_TEST(SingularAndIndefiniteMatricesAreRefused) {
  options.ordering = Ordering::natural;
  EXPECT_FAILURE(factor_of<Scalar>({2, {{0, 0, 1}, {1, 0, 2}, {1, 1, 1}}}, options),
                 NotPositiveDefiniteError,
                 "not positive definite: the pivot for row 1 is -3.0e+00");
  EXPECT_FAILURE(factor_of<Scalar>({3, {{0, 0, 1}, {2, 2, 1}}}, options), NotPositiveDefiniteError,
                 "row 1 is 0.0e+00");
}

SOLVER_TEST(AFailedFactorIsRefusedUntilOneSucceeds) {
  const Matrix a = dominant(grid(9, 8), field);
  const Sparse<Scalar> stored(a);
  Factor<Scalar> f = factor(stored.view(), options);
  const double logdet = f.logdet();
  EXPECT_THROW(f.refactor(stored.values, -100), NotPositiveDefiniteError);
  EXPECT_FALSE(f.report().logdet || f.report().inertia);
  EXPECT_FAILURE(solved(f, identity(a.n)), NumericalError, "last factorization failed");
  EXPECT_FAILURE(sampled(f, identity(a.n)), NumericalError, "last factorization failed");
  EXPECT_FAILURE(diagonal_of(f), NumericalError, "last factorization failed");
  EXPECT_FAILURE(static_cast<void>(f.logdet()), NumericalError, "last factorization failed");
  f.refactor(stored.values);
  EXPECT_EQ(f.logdet(), logdet);
  EXPECT_LE(backward_error(f, a), stable(field));
}

SOLVER_TEST(AnEntryThatIsNotFiniteIsNamed) {
  const Matrix a = dominant(grid(9, 8), field);
  for (const Triangle triangle : {Triangle::full, Triangle::lower, Triangle::upper}) {
    const Storage storage{.format = Format::csc, .triangle = triangle, .base = 1};
    options.triangle = triangle;
    Factor<Scalar> f = factor(Sparse<Scalar>(a, storage).view(), options);
    for (const Entry& bad :
         {Entry{30, 21, nan}, {21, 30, infinity}, {5, 5, nan}, {71, 70, -infinity}}) {
      if (triangle == Triangle::lower && bad.row < bad.column) continue;
      if (triangle == Triangle::upper && bad.row > bad.column) continue;
      const Sparse<Scalar> stored(a.n, with_entry(entries_of(a, storage), bad), storage);
      EXPECT_FAILURE(f.refactor(stored.values), InputError,
                     place(bad.row + 1, bad.column + 1) + " is not finite");
    }
    f.refactor(Sparse<Scalar>(a, storage).values);
    EXPECT_LE(backward_error(f, a), stable(field));
  }
}

SOLVER_TEST(AnUnsymmetricMatrixIsRefusedWithBothEntries) {
  const Matrix a = dominant(grid(9, 8), field);
  const Complex lower = field.nearest({0.5, 0.25});
  const Complex upper = field.complex ? lower : 0.75;
  const Sparse<Scalar> stored(
      a.n, with_entry(with_entry(entries_of(a), {30, 21, lower}), {21, 30, upper}));
  const char* const words =
      field.complex ? "not Hermitian: the entry at row 30, column 21 is 0.5+0.25i, but the one at "
                      "row 21, column 30 is 0.5+0.25i"
                    : "not symmetric: the entry at row 30, column 21 is 0.5, but the one at "
                      "row 21, column 30 is 0.75";
  for (unsigned seed = 0; seed < 6; ++seed) {
    options.permutation = random_order(a.n, seed);
    EXPECT_FAILURE(factor(stored.view(), options), InputError, words);
  }
  EXPECT_FAILURE(factor(Sparse<Scalar>(a, {.triangle = Triangle::lower}).view(), options),
                 InputError, R"(triangle="lower")");
  if (field.complex) {
    const Sparse<Scalar> imaginary(a.n, with_entry(entries_of(a), {4, 4, {9, 1}}));
    EXPECT_FAILURE(factor(imaginary.view(), options), InputError,
                   "row 4, column 4 is on the diagonal, but is not real");
  }
}

SOLVER_TEST(ARightHandSideThatIsNotFiniteIsNamed) {
  for (const Graph& graph : {band(5, 2), grid(12, 11)}) {
    const Matrix a = dominant(graph, field);
    const Factor<Scalar> f = factor(Sparse<Scalar>(a, {.base = 1}).view(), options);
    for (const int columns : {1, 4, 300}) {
      Dense b = random_dense(a.n, columns, field);
      b(3, columns / 2) = infinity;
      b(4, columns - 1) = nan;
      const std::string words = "not finite at " + place(4, columns / 2 + 1);
      EXPECT_FAILURE(solved(f, b), InputError, words);
      Array<Scalar> in_place(b, Layout::row_major);
      EXPECT_FAILURE(f.sample(in_place.view(), in_place.view()), InputError, words);
    }
    EXPECT_LE(backward_error(f, a), stable(field));
  }
}

SOLVER_TEST(ASolutionThatOverflowsIsRefused) {
  const double large = std::sqrt(std::numeric_limits<RealOf<Scalar>>::max()) * 16;
  for (const int n : {3, 100}) {
    Matrix a = dominant({.n = n}, field);
    a.at(0, 0) = 1 / large;
    const Factor<Scalar> f = factor_of<Scalar>(a, options);
    Dense b = random_dense(n, 3, field);
    b(0, 2) = large;
    EXPECT_FAILURE(solved(f, b), AccuracyError, "overflowed at " + place(0, 2));
    EXPECT_LE(backward_error(f, a), stable(field));
  }
}

SOLVER_TEST(ASolveFailsAboveTheTolerance) {
  const Matrix a = dominant(grid(9, 8), field);
  const Dense b = random_dense(a.n, 2, field);
  options.tolerance = field.epsilon() / 1000;
  EXPECT_FAILURE(solved(factor_of<Scalar>(a, options), b), AccuracyError, "above the tolerance");
  options.tolerance = stable(field);
  Array<Scalar> x(b);
  EXPECT_TRUE(factor_of<Scalar>(a, options).solve(x.view(), x.view()).backward_error);
}

SOLVER_TEST(AMeasuredSolveFailsIfItsSolutionUnderflows) {
  const double huge = field.single ? 1e30 : 1e300;
  const Sparse<Scalar> a(2, {{0, 0, huge}, {1, 1, huge}});
  Dense b(2, 1);
  const auto measured = [&] {
    Array<Scalar> x(b);
    return solve(a.view(), x.view(), x.view(), options).backward_error;
  };
  EXPECT_EQ(measured(), 0);
  b(0, 0) = b(1, 0) = 1 / huge;
  EXPECT_FAILURE(measured(), AccuracyError, "the backward error is 1.0e+00");
  options.refine = Switch::off;
  EXPECT_EQ(measured(), 1);
}

SOLVER_TEST(TheMemoryLimitIsExact) {
  const Sparse<Scalar> stored(dominant(grid(20, 20), field));
  const Report planned = analyze(stored.view(), options).report();
  options.memory_limit = planned.peak_bytes;
  EXPECT_EQ(factor(stored.view(), options).report().peak_bytes, planned.peak_bytes);
  EXPECT_EQ(factor(stored.view(), options).report().spilled_bytes, 0);
  const std::int64_t least = options.memory_limit = planned.least_bytes;
  EXPECT_LE(factor(stored.view(), options).report().peak_bytes, least);
  options.memory_limit = least - 1;
  EXPECT_FAILURE(factor(stored.view(), options), MemoryError, "at least " + std::to_string(least));
  EXPECT_FAILURE(factor(stored.view(), options), MemoryError, "is " + std::to_string(least - 1));
}

SOLVER_TEST(CallsOnHostMemoryFailAtOnceEvenWhenChecksAreDeferred) {
  const Sparse<Scalar> stored(dominant(grid(9, 8), field));
  options.check = Check::deferred;
  Factor<Scalar> f = factor(stored.view(), options);
  EXPECT_THROW(f.refactor(stored.values, -100), NotPositiveDefiniteError);
  f.refactor(stored.values);
  EXPECT_NO_THROW(f.check());
}

}  // namespace
}  // namespace sunder::test
