/// What each call of `Factor` means, against a dense Cholesky factor in the same order.
#include <numeric>

#include "solver/solver_test.hpp"

namespace sunder::test {
namespace {

template <class Scalar>
void expect_factor_in_order(const Factor<Scalar>& f, const Matrix& a,
                            const std::vector<std::int64_t>& order) {
  const Field field = field_of<Scalar>;
  const Dense l = cholesky(a, order);
  Dense pivots(a.n, 1);
  for (int k = 0; k < a.n; ++k) pivots(k, 0) = l(k, k) * l(k, k);
  EXPECT_LE(distance(diagonal_of(f), pivots), close(field));
  EXPECT_NEAR(f.logdet(), logdet_of(l), logdet_of(l) * stable(field));

  for (const int columns : {1, 11}) {
    const Dense b = random_dense(a.n, columns, field);
    const auto with_l = [&](Trans trans) {
      return result_of<Scalar>(b, [&](auto in, auto out) { f.solve_L(in, out, trans); });
    };
    const auto with_u = [&](Trans trans) {
      return result_of<Scalar>(b, [&](auto in, auto out) { f.solve_U(in, out, trans); });
    };
    EXPECT_LE(distance(with_l(Trans::N), solve_lower(l, b)), close(field));
    EXPECT_LE(distance(with_l(Trans::T), solve_upper(transposed(l), b)), close(field));
    EXPECT_LE(distance(with_l(Trans::H), solve_upper(adjoint(l), b)), close(field));
    EXPECT_LE(distance(with_u(Trans::N), solve_upper(adjoint(l), b)), close(field));
    EXPECT_LE(distance(with_u(Trans::T), solve_lower(conjugated(l), b)), close(field));
    EXPECT_LE(distance(with_u(Trans::H), solve_lower(l, b)), close(field));
    EXPECT_EQ(distance(result_of<Scalar>(b, [&](auto in, auto out) { f.solve_D(in, out); }), b), 0);
    EXPECT_LE(distance(sampled(f, b), unpermuted(solve_upper(adjoint(l), b), order)), close(field));
  }
}

SOLVER_TEST(TheFactorIsThatOfTheOrderItReports) {
  const Matrix a = dominant(disjoint({grid(12, 11), band(150, 3)}), field);
  for (const Ordering ordering : {Ordering::automatic, Ordering::amd, Ordering::band}) {
    options.ordering = ordering;
    const Factor<Scalar> f = factor_of<Scalar>(a, options);
    std::vector<std::int64_t> columns(a.n);
    f.column_order(columns);
    ASSERT_EQ(columns, order_of(f));
    expect_factor_in_order(f, a, columns);
  }
}

SOLVER_TEST(TheCallersOrderIsKept) {
  for (const Graph& graph : {random_graph(20, 25), random_graph(200, 260)}) {
    const Matrix a = dominant(graph, field);
    const std::vector<std::int64_t> order = random_order(a.n);
    for (const int base : {0, 1}) {
      options.permutation = order;
      for (std::int64_t& row : options.permutation) row += base;
      const Factor<Scalar> f = factor(Sparse<Scalar>(a, {.base = base}).view(), options);
      EXPECT_EQ(f.report().ordering, "given");
      EXPECT_EQ(order_of(f), order);
      expect_factor_in_order(f, a, order);
    }
  }
}

SOLVER_TEST(TheNaturalOrderIsKept) {
  const Matrix a = dominant(random_graph(200, 260), field);
  options.ordering = Ordering::natural;
  const Factor<Scalar> f = factor_of<Scalar>(a, options);
  std::vector<std::int64_t> order(a.n);
  std::iota(order.begin(), order.end(), 0);
  EXPECT_EQ(order_of(f), order);
  expect_factor_in_order(f, a, order);
}

SOLVER_TEST(SamplesHaveTheInverseAsCovariance) {
  const Matrix a = dominant(grid(9, 8), field);
  const Dense root = sampled(factor_of<Scalar>(a, options), identity(a.n));
  EXPECT_LE(distance(product(a, product(root, adjoint(root))), identity(a.n)), close(field));
}

SOLVER_TEST(SolvesWithTheTransposeAndTheAdjoint) {
  const Matrix a = dominant(grid(9, 8), field);
  const Factor<Scalar> f = factor_of<Scalar>(a, options);
  const Dense b = random_dense(a.n, 3, field);
  const auto solve_with = [&](Trans trans) {
    return result_of<Scalar>(b, [&](auto in, auto out) {
      const SolveReport report = f.solve(in, out, {.trans = trans, .measure_errors = true});
      EXPECT_LE(report.backward_error.value(), stable(field));
    });
  };
  EXPECT_LE(errors_of(a, b, solve_with(Trans::H)).backward, stable(field));
  EXPECT_LE(errors_of(a, conjugated(b), conjugated(solve_with(Trans::T))).backward, stable(field));
}

SOLVER_TEST(RefactorTakesNewValuesAndAShift) {
  const Graph graph = grid(14, 13);
  const Storage storage{.format = Format::coo, .untidy = true};
  Factor<Scalar> f = factor(Sparse<Scalar>(dominant(graph, field), storage).view(), options);
  const Matrix next = dominant(graph, field, 2);
  for (const float shift : {0.0F, 2.5F, -0.25F}) {
    f.refactor(Sparse<Scalar>(next, storage).values, shift);
    const Matrix a = shifted(next, shift, field);
    const double logdet = logdet_of(cholesky(a));
    EXPECT_LE(backward_error(f, a), stable(field));
    EXPECT_NEAR(f.logdet(), logdet, logdet * stable(field));
    Array<Scalar> x(random_dense(a.n, 1, field));
    EXPECT_LE(f.solve(x.view(), x.view(), {.measure_errors = true}).backward_error.value(),
              stable(field));
  }
}

SOLVER_TEST(EveryFormOfLogdetAgrees) {
  const Factor<Scalar> f = factor_of<Scalar>(dominant(grid(9, 8), field), options);
  std::vector<double> out(1);
  f.logdet(out);
  EXPECT_EQ(out[0], f.logdet());
  EXPECT_EQ(f.slogdet().logdet, f.logdet());
  EXPECT_EQ(f.slogdet().sign, 1.0);
  EXPECT_EQ(f.report().logdet, f.logdet());
}

SOLVER_TEST(TheReportDescribesTheFactor) {
  const int n = 100;
  options.ordering = Ordering::natural;
  const Factor<Scalar> f = factor_of<Scalar>(dominant(path(n), field), options);
  const Report& report = f.report();
  EXPECT_EQ(report.n, n);
  EXPECT_EQ(report.nnz, 3 * n - 2);
  EXPECT_EQ(report.factor_entries, 2 * n - 1);
  EXPECT_EQ(report.flops, 4 * n - 3);
  EXPECT_EQ(report.kind, "spd");
  EXPECT_EQ(report.ordering, "natural");
  EXPECT_EQ(report.precision, field.single ? "single" : "double");
  EXPECT_EQ(parse_device(report.device).type, options.device.type);
  EXPECT_EQ(report.inertia, (Inertia{n, 0, 0}));
  EXPECT_EQ(report.rank, n);
  EXPECT_EQ(report.tree.height, report.tree.fronts);
  EXPECT_GE(report.peak_bytes, report.factor_entries * sizeof(Scalar));
  EXPECT_TRUE(report.seconds.analyze && report.seconds.factor);
  EXPECT_EQ(f.analysis().report().peak_bytes, report.peak_bytes);
  EXPECT_FALSE(f.analysis().report().logdet || f.analysis().report().seconds.factor);
}

SOLVER_TEST(MeasuredErrorsAreThoseOfTheSolution) {
  const Matrix a = dominant(grid(15, 14), field);
  const Factor<Scalar> f = factor_of<Scalar>(a, options);
  for (const int columns : {1, 7, 130}) {
    Dense b = random_dense(a.n, columns, field);
    for (int i = 0; columns > 1 && i < a.n; ++i) b(i, 0) = 0;
    Array<Scalar> x(b, Layout::row_major, 1);
    const SolveReport report = f.solve(x.view(), x.view(), {.measure_errors = true});
    const Errors errors = errors_of(a, b, x.dense());
    // In double precision the measured residual is itself mostly rounding.
    const auto expect_near = [&](std::optional<double> measured, double exact) {
      EXPECT_NEAR(std::log(measured.value()), std::log(exact), field.single ? 1e-4 : 1.5);
    };
    expect_near(report.backward_error, errors.backward);
    expect_near(report.componentwise_error, errors.componentwise);
    expect_near(report.relative_residual, errors.relative_residual);
    EXPECT_TRUE(report.seconds);
    EXPECT_FALSE(f.solve(x.view(), x.view()).backward_error);
  }
}

SOLVER_TEST(OneCallAnalyzesFactorsAndSolves) {
  const Matrix a = dominant(grid(9, 8), field);
  const Dense b = random_dense(a.n, 2, field);
  const Dense x = result_of<Scalar>(b, [&](auto in, auto out) {
    EXPECT_TRUE(solve(Sparse<Scalar>(a).view(), in, out, options).backward_error);
  });
  EXPECT_LE(errors_of(a, b, x).backward, stable(field));
}

SOLVER_TEST(AFactorOutlivesAnAnalysisOfThePatternAlone) {
  const Matrix a = dominant(grid(9, 8), field);
  const Sparse<Scalar> stored(a);
  Factor<Scalar> first(analyze(stored.pattern(), options), stored.values);
  const Factor<Scalar> moved = std::move(first);
  EXPECT_LE(backward_error(moved, a), stable(field));
  EXPECT_EQ(moved.report().precision, field.single ? "single" : "double");
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_FAILURE(first.refactor(stored.values), InputError, "moved from");
}

SOLVER_TEST(DeferredChecksGiveTheSameAnswers) {
  const Matrix a = dominant(grid(9, 8), field);
  const Dense b = random_dense(a.n, 2, field);
  const Factor<Scalar> now = factor_of<Scalar>(a, options);
  options.check = Check::deferred;
  Factor<Scalar> deferred = factor_of<Scalar>(a, options);
  EXPECT_EQ(solved(deferred, b).values, solved(now, b).values);
  EXPECT_EQ(deferred.logdet(), now.logdet());
  deferred.check();
  EXPECT_EQ(deferred.report().logdet, now.logdet());
}

}  // namespace
}  // namespace sunder::test
