/// Indefinite and unsymmetric matrices: which kind runs, and that it solves.
#include <cmath>

#include "solver/any_factor.hpp"

namespace sunder::test {
namespace {

void expect_determinant(const AnyFactor& f, const Dense& a, Field field) {
  const Inverse reference(a);
  const double slack = close(field) * norm1(a) * norm1(reference.matrix);
  EXPECT_NEAR(f.slogdet().logdet, reference.logdet, slack);
  EXPECT_NEAR(std::abs(f.slogdet().sign - reference.sign), 0, std::min(slack, 0.1));
  EXPECT_EQ(f.report().logdet, f.slogdet().logdet);
  EXPECT_EQ(f.report().sign, f.slogdet().sign);
}

KIND_TEST(AnExchangeOfTwoRowsSolves) {
  const Dense a = from_rows({{0, 1}, {1, 0}});
  const Held f = factor_dense(a, options, field);
  EXPECT_EQ(f->solve(from_rows({{3}, {5}})).values, from_rows({{5}, {3}}).values);
  EXPECT_EQ(f->report().kind, self_adjoint_name(field));
  EXPECT_EQ(f->report().inertia, (Inertia{1, 1, 0}));
  EXPECT_EQ(f->slogdet().sign, -1.0);
  EXPECT_EQ(f->slogdet().logdet, 0);
  EXPECT_FAILURE(static_cast<void>(f->logdet()), NumericalError, "slogdet");
  EXPECT_FAILURE(static_cast<void>(f->diagonal()), NumericalError, "2×2");
  EXPECT_EQ(factor_dense(a, with(options, Kind::general), field)->slogdet().sign, -1.0);
}

KIND_TEST(ANegativeDiagonalEntryCounts) {
  const Dense a = from_rows({{1, 0}, {0, -1}});
  EXPECT_EQ(factor_dense(a, options, field)->report().inertia, (Inertia{1, 1, 0}));
  EXPECT_FAILURE(factor_dense(a, with(options, Kind::spd), field), NotPositiveDefiniteError,
                 std::string("kind=\"") + self_adjoint_name(field));
}

KIND_TEST(EitherTriangleOfASaddlePointSolves) {
  const Dense a = saddle_point(grid(9, 8), 30, field);
  options.kind = self_adjoint(field);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper, Triangle::full}) {
    for (const Switch matching : {Switch::automatic, Switch::on, Switch::off}) {
      options.triangle = triangle;
      options.matching = matching;
      const Held f = factor_dense(a, options, field);
      EXPECT_TRUE(solves(*f, a, field));
      EXPECT_EQ(f->report().inertia, (Inertia{72, 30, 0}));
      EXPECT_EQ(f->report().perturbed_pivots, 0);
      EXPECT_TRUE(f->report().warnings.empty());
      expect_determinant(*f, a, field);
    }
  }
}

KIND_TEST(DuplicatesAndStoredZerosGiveTheSummedMatrix) {
  const std::vector<Entry> entries = {{0, 0, 1}, {1, 1, -1}, {0, 0, -3}, {2, 0, 0}, {1, 1, 4},
                                      {2, 2, 0}, {2, 1, 2},  {1, 2, 1},  {2, 1, -1}};
  const Held f = factor_entries(3, entries, options, field);
  EXPECT_EQ(f->report().kind, self_adjoint_name(field));
  EXPECT_EQ(f->report().inertia, (Inertia{1, 2, 0}));
  EXPECT_TRUE(solves(*f, from_rows({{-2, 0, 0}, {0, 3, 1}, {0, 1, 0}}), field));
}

KIND_TEST(AHalfFullMatrixWithAWeakDiagonalSolves) {
  const Dense a = unsymmetric(random_graph(100, 2500), 1e-9, field);
  for (const Switch choice : {Switch::automatic, Switch::off}) {
    options.matching = options.equilibrate = choice;
    const Held f = factor_dense(a, options, field);
    EXPECT_TRUE(solves(*f, a, field));
    EXPECT_EQ(f->report().kind, "general");
    EXPECT_EQ(f->report().nnz, std::ssize(nonzeros(a)));
    EXPECT_FALSE(f->report().inertia);
    expect_determinant(*f, a, field);
  }
}

/// Refinement and the stricter factor would hide a factor that is slightly wrong.
KIND_TEST(ManyDelayedPivotsNeedNoRefinement) {
  options.pivot_threshold = 1;
  options.matching = options.refine = Switch::off;
  options.ordering = Ordering::amd;
  std::int64_t delayed = 0;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const Dense general = unsymmetric(random_graph(150, 200 + 10 * seed), 0.01, field, seed);
    for (const Dense& a : {general, mirrored(general, true)}) {
      const Held f = factor_dense(a, options, field);
      const Dense b = random_dense(a.rows, 1, field);
      EXPECT_LE(errors_of(a, b, f->solve(b)).backward, stable(field)) << seed;
      delayed += *f->report().delayed_pivots;
    }
  }
  EXPECT_GT(delayed, 20);
}

KIND_TEST(AnAnalysisWithoutValuesServesEveryKind) {
  const Dense shuffled = permuted(unsymmetric(grid(8, 8), 8, field), random_order(64));
  for (const Dense& a :
       {shuffled, unsymmetric(grid(8, 8), 0.01, field), saddle_point(grid(7, 7), 15, field)}) {
    const Held f = factor_entries(64, nonzeros(a), options, field, false);
    EXPECT_TRUE(solves(*f, a, field));
    expect_determinant(*f, a, field);
  }
}

KIND_TEST(ScalingASystemChangesOnlyTheScale) {
  for (const Dense& a :
       {saddle_point(grid(6, 6), 12, field), unsymmetric(grid(7, 7), 0.1, field)}) {
    const Held plain = factor_dense(a, options, field);
    for (const double scale : {1e-30, 1e30}) {
      const Dense big = times(a, scale, field);
      const Held f = factor_dense(big, options, field);
      EXPECT_TRUE(solves(*f, big, field));
      EXPECT_EQ(f->report().inertia, plain->report().inertia);
      EXPECT_NEAR(f->slogdet().logdet, plain->slogdet().logdet + a.rows * std::log(scale), 1e-2);
      EXPECT_TRUE(f->report().warnings.empty() && f->last.warnings.empty());
    }
  }
}

KIND_TEST(AnUnsymmetricMatrixIsRefusedAsSymmetric) {
  const Dense a = from_rows({{1, 2}, {3, -1}});
  EXPECT_FAILURE(factor_dense(a, with(options, Kind::symmetric), field), InputError,
                 "not symmetric: the entry at row 1, column 0 is 3");
  EXPECT_FAILURE(factor_dense(a, with(options, Kind::hermitian), field), InputError, "general");
  const Dense rounded = from_rows({{1, 2}, {field.nearest(2 + 4 * field.epsilon()), -1}});
  EXPECT_TRUE(
      solves(*factor_dense(rounded, with(options, Kind::symmetric), field), rounded, field));
}

KIND_TEST(HermitianAndComplexSymmetricAreToldApart) {
  for (const bool hermitian : {true, false}) {
    const Dense a = mirrored(unsymmetric(grid(8, 7), 0.5, field), hermitian);
    const Held f = factor_dense(a, options, field);
    EXPECT_EQ(f->report().kind, hermitian ? self_adjoint_name(field) : "symmetric");
    EXPECT_EQ(f->report().inertia.has_value(), hermitian || !field.complex);
    EXPECT_TRUE(solves(*f, a, field));
    expect_determinant(*f, a, field);
    if (!field.complex) continue;
    EXPECT_FAILURE(
        factor_dense(a, with(options, hermitian ? Kind::symmetric : Kind::hermitian), field),
        InputError, hermitian ? "kind=\"hermitian\"" : "kind=\"symmetric\"");
  }
}

KIND_TEST(AnEntryThatIsNotFiniteIsNamedInEveryKind) {
  Dense a = permuted(unsymmetric(grid(6, 6), 8, field), random_order(36));
  const Held f = factor_dense(a, options, field);
  const Entry entry = nonzeros(a)[17];
  const Dense good = a;
  a(entry.row, entry.column) = NAN;
  const std::string place =
      "row " + std::to_string(entry.row) + ", column " + std::to_string(entry.column);
  EXPECT_FAILURE(f->refactor(a), InputError, place);
  EXPECT_FAILURE(f->solve(Dense(36, 1)), NumericalError, "no factor");
  EXPECT_FAILURE(factor_dense(a, options, field), InputError, place);
  f->refactor(good);
  Dense b(36, 3);
  b(5, 2) = HUGE_VAL;
  EXPECT_FAILURE(f->solve(b), InputError, "row 5, column 2");
  EXPECT_TRUE(solves(*f, good, field));
}

KIND_TEST(RefactorChoosesTheKindAgain) {
  const Graph graph = grid(8, 8);
  const Dense general = unsymmetric(graph, 1e-6, field);
  const std::vector<std::pair<Dense, std::string>> matrices = {
      {dense_of(dominant(graph, field)), "spd"},
      {general, "general"},
      {mirrored(general, true), self_adjoint_name(field)},
      {dense_of(laplacian(graph, -0.5, field)), self_adjoint_name(field)}};
  const Dense b = random_dense(graph.n, 1, field);
  for (const auto& first : matrices) {
    const Held f = factor_dense(first.first, options, field);
    const Dense before = f->solve(b);
    for (const auto& [a, kind] : matrices) {
      f->refactor(a);
      EXPECT_EQ(f->report().kind, kind) << "analyzed as " << first.second;
      EXPECT_TRUE(solves(*f, a, field)) << kind << " analyzed as " << first.second;
    }
    f->refactor(first.first);
    EXPECT_EQ(f->solve(b).values, before.values);
  }
}

KIND_TEST(AShiftReachesADiagonalThatIsNotStored) {
  const Dense shuffled = permuted(unsymmetric(grid(7, 7), 8, field), random_order(49));
  for (const Dense& a :
       {shuffled, unsymmetric(grid(7, 7), 1e-4, field), saddle_point(grid(6, 6), 13, field)}) {
    const Held f = factor_dense(a, options, field);
    Dense moved = a;
    for (int i = 0; i < a.rows; ++i) moved(i, i) = field.nearest(a(i, i) - 0.25);
    f->refactor(a, -0.25);
    EXPECT_TRUE(solves(*f, moved, field));
    expect_determinant(*f, moved, field);
    f->refactor(a);
    EXPECT_TRUE(solves(*f, a, field));
  }
}

KIND_TEST(NewValuesMayMakeTheMatchingUseless) {
  const Graph graph = random_graph(120, 500);
  const Dense wild = [&] {
    Dense a = unsymmetric(graph, 1e-3, field);
    for (int j = 0; j < a.rows; ++j) {
      for (int i = 0; i < a.rows; ++i) a(i, j) *= std::ldexp(1, i * 7 % 41 - j * 11 % 37);
    }
    return a;
  }();
  const Dense tame = unsymmetric(graph, 3, field, 2);
  for (const bool symmetric : {false, true}) {
    const Held f = factor_dense(symmetric ? mirrored(wild, false) : wild, options, field);
    const Dense next = symmetric ? mirrored(tame, false) : tame;
    f->refactor(next);
    EXPECT_TRUE(solves(*f, next, field));
    EXPECT_TRUE(f->report().warnings.empty());
  }
}

/// The Hessian is indefinite, its barrier terms spread over 24 decades, and the shift goes on the
/// whole diagonal, as a caller without a separate regularization would put it.
KIND_TEST(AnInteriorPointLoopStaysAccurate) {
  constexpr int variables = 100;
  constexpr int constraints = 40;
  const Dense start = saddle_point(grid(10, 10), constraints, field);
  const Held f = factor_dense(start, with(options, self_adjoint(field)), field);
  const Dense random = random_dense(variables, 1, {});
  int raised = 0;
  for (int iteration = 0; iteration <= 12; ++iteration) {
    Dense a = start;
    for (int i = 0; i < variables; ++i) {
      const double barrier = std::pow(10, iteration * (i < 2 ? 2 * i - 1 : random(i, 0).real()));
      a(i, i) = field.nearest(start(i, i) / 2.0 + barrier);
      if (i % 10 == 3 && i > 50) a(i, i) = -0.25;
    }
    double shift = 0;
    for (f->refactor(a); f->report().inertia->negative > constraints; ++raised) {
      shift = shift == 0 ? 0x1p-10 : 4 * shift;
      f->refactor(a, shift);
      Dense moved = a;
      for (int i = 0; i < a.rows; ++i) moved(i, i) = field.nearest(a(i, i) + shift);
      ASSERT_TRUE(solves(*f, moved, field, 1)) << "iteration " << iteration << ", shift " << shift;
      ASSERT_EQ(f->report().perturbed_pivots, 0);
      const bool odd = f->report().inertia->negative % 2 != 0;
      ASSERT_EQ(odd, Inverse(moved).sign.real() < 0) << "iteration " << iteration;
    }
  }
  EXPECT_GT(raised, 12);
}

KIND_TEST(UnitSparseAndZeroRightHandSidesSolve) {
  for (const Dense& a :
       {saddle_point(path(150), 50, field), unsymmetric(band(200, 2), 20, field)}) {
    const Held f = factor_dense(a, options, field);
    Dense b(a.rows, 4);
    b(0, 0) = b(199, 1) = b(77, 2) = b(150, 2) = 1;
    const Dense x = f->solve(b);
    EXPECT_LE(errors_of(a, b, x).backward, stable(field));
    EXPECT_LE(f->last.refinement_steps, 3);
    EXPECT_TRUE(f->last.warnings.empty());
    for (int i = 0; i < a.rows; ++i) ASSERT_EQ(x(i, 3), 0.0);
  }
}

KIND_TEST(LongRowsAndManyColumnsSolveInEitherLayout) {
  Graph arrow = path(600);
  for (int i = 2; i < arrow.n; ++i) arrow.edges.emplace_back(i, 0);
  const Dense a = unsymmetric(arrow, 2, field);
  EXPECT_TRUE(solves(*factor_dense(a, options, field), a, field));

  const Dense small = unsymmetric(clique(3), 0, field);
  const Held f = factor_dense(small, options, field);
  const Dense b = random_dense(3, 17'000, field);
  for (const Layout layout : {Layout::column_major, Layout::row_major}) {
    const Errors errors = errors_of(small, b, f->solve(b, Trans::N, layout));
    EXPECT_LE(errors.backward, stable(field));
    EXPECT_NEAR(*f->last.backward_error, errors.backward, 2 * field.epsilon());
  }
}

}  // namespace
}  // namespace sunder::test
