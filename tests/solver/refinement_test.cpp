/// Refinement, the ladder that follows when it stalls, and the precisions.
#include <cmath>

#include "solver/any_factor.hpp"

namespace sunder::test {
namespace {

/// Its first pivot is so small that what is left of the matrix is mostly rounding errors.
Dense tiny_corner(Field field) {
  Dense a = unsymmetric(clique(40), 1, field);
  a(0, 0) = field.epsilon() / 2;
  return a;
}

KIND_TEST(RefinementStopsAsSoonAsItCan) {
  const Dense diagonal = from_rows({{2, 0}, {0, -4}});
  const Held exact = factor_dense(diagonal, options, field);
  exact->solve(random_dense(2, 1, field));
  EXPECT_EQ(exact->last.refinement_steps, 0);
  EXPECT_EQ(exact->last.backward_error, 0);

  const Dense a = unsymmetric(grid(14, 14), 0.1, field);
  const Held f = factor_dense(a, options, field);
  EXPECT_TRUE(solves(*f, a, field));
  EXPECT_LE(f->last.refinement_steps, 2);
}

KIND_TEST(AStalledSolveUsesAPrivateStricterFactor) {
  const Dense growing = tiny_corner(field);
  options.pivot_threshold = 0;
  options.ordering = Ordering::natural;
  const Held f = factor_dense(growing, options, field);
  const Dense l = f->matrix(Part::L);
  ASSERT_GT(norm1(l), 1 / field.epsilon());
  EXPECT_TRUE(solves(*f, growing, field));
  EXPECT_EQ(f->matrix(Part::L).values, l.values);

  const Dense next = unsymmetric(clique(40), 30, field, 3);
  f->refactor(next);
  EXPECT_TRUE(solves(*f, next, field));

  options.refine = Switch::off;
  options.tolerance = stable(field);
  EXPECT_FAILURE(factor_dense(growing, options, field)->solve(random_dense(40, 1, field)),
                 AccuracyError, "above the tolerance");
}

KIND_TEST(AToleranceOutOfReachIsAnAccuracyError) {
  options.tolerance = field.epsilon() / 1000;
  const Held f = factor_dense(saddle_point(grid(8, 8), 20, field), options, field);
  EXPECT_FAILURE(f->solve(random_dense(84, 1, field)), AccuracyError, "above the tolerance");
}

KIND_TEST(ANormThatOverflowsHidesNoError) {
  // The solution underflows to zero, which leaves all of b as the residual.
  const double huge = field.single ? 3e38 : 1.7e308;
  const Dense a = from_rows({{huge, huge / 2}, {huge / 4, huge}});
  Dense b(2, 1);
  b(0, 0) = 1e-20;
  b(1, 0) = 2e-20;
  EXPECT_THROW(factor_dense(a, options, field)->solve(b), AccuracyError);
}

KIND_TEST(SubnormalFillIsKept) {
  const double small = field.single ? 0x1p-68 : 0x1p-520;
  const Dense a = from_rows({{1, 0, small}, {small, 1, 0}, {0, 0, 1}});
  options.kind = Kind::general;
  options.ordering = Ordering::natural;
  EXPECT_EQ(factor_dense(a, options, field)->matrix(Part::U)(1, 2), -small * small);
}

KIND_TEST(WithoutRefinementNothingIsMeasured) {
  options.refine = Switch::off;
  options.pivot_threshold = 1;
  const Dense a = unsymmetric(grid(8, 8), 0.1, field);
  const Held f = factor_dense(a, options, field);
  const Dense b = random_dense(a.rows, 2, field);
  EXPECT_LE(errors_of(a, b, f->solve(b)).backward, stable(field));
  EXPECT_FALSE(f->last.backward_error);
}

KIND_TEST(StaticPivotsAreCountedAndRefinedAway) {
  const Dense a = saddle_point(grid(8, 8), 20, field);
  options.static_pivot = std::sqrt(field.epsilon());
  options.pivot_signs.assign(84, 1);
  options.permutation.resize(84);
  for (int k = 0; k < 84; ++k) options.permutation[k] = 83 - k;
  for (int k = 64; k < 84; ++k) options.pivot_signs[k] = -1;
  const Held f = factor_dense(a, options, field);
  EXPECT_EQ(f->report().perturbed_pivots, 20);
  EXPECT_EQ(f->report().delayed_pivots, 0);
  EXPECT_EQ(f->report().inertia, (Inertia{64, 20, 0}));
  EXPECT_FALSE(f->report().warnings.empty());
  EXPECT_TRUE(solves(*f, a, field));
  EXPECT_GT(f->last.refinement_steps, 0);
}

KIND_TEST(EachPrecisionReachesItsOwnError) {
  const Field single{field.complex, true};
  for (const Dense& a :
       {dense_of(laplacian(grid(9, 9), 0.01, single)), saddle_point(grid(8, 8), 20, single),
        unsymmetric(grid(9, 9), 0.1, single)}) {
    options.precision = Precision::single;
    Held f = factor_dense(a, options, field);
    EXPECT_TRUE(solves(*f, a, single));
    EXPECT_EQ(f->report().precision, "single");
    const std::int64_t narrow_bytes = f->report().peak_bytes;

    options.precision = Precision::mixed;
    f = factor_dense(a, options, field);
    EXPECT_TRUE(solves(*f, a, field));
    EXPECT_EQ(f->last.precision, field.single ? "single" : "mixed");

    options.precision = Precision::double_;
    options.refine = Switch::on;
    f = factor_dense(a, options, field);
    options.refine = Switch::automatic;
    EXPECT_TRUE(solves(*f, a, field));
    EXPECT_EQ(f->last.precision, "double");
    EXPECT_GT(f->report().peak_bytes, narrow_bytes);
  }
}

KIND_TEST(MixedPrecisionClimbsAsFarAsItMust) {
  if (field.single) GTEST_SKIP() << "the answer is in single precision";
  options.precision = Precision::mixed;
  for (const Kind kind : {Kind::automatic, Kind::spd, Kind::general}) {
    for (const double condition : {1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e12}) {
      const Dense a = times(dense_of(with_condition(60, condition, field)), 1e100, field);
      const Held f = factor_dense(a, with(options, kind), field);
      EXPECT_TRUE(solves(*f, a, field)) << condition;
      EXPECT_TRUE(f->report().warnings.empty());
      if (condition <= 1e5) {
        EXPECT_EQ(f->last.precision, "mixed") << condition;
      } else if (condition >= 1e12) {
        EXPECT_EQ(f->report().precision, "double");
      }
    }
  }

  // One plain step gains too little here, so it is GMRES that keeps the single factor in use.
  const Dense a = dense_of(with_condition(60, 1e5, field));
  options.max_refinement_steps = 1;
  Held f = factor_dense(a, options, field);
  const Dense b = random_dense(a.rows, 3, field);
  EXPECT_LE(errors_of(a, b, f->solve(b)).backward, stable(field));
  EXPECT_EQ(f->last.precision, "mixed");
  EXPECT_EQ(f->last.refinement_steps, 2);

  options.max_refinement_steps = 0;
  f = factor_dense(a, options, field);
  EXPECT_TRUE(solves(*f, a, field));
  EXPECT_EQ(f->last.precision, "double");
  EXPECT_EQ(f->report().precision, "mixed");
}

KIND_TEST(GmresCorrectsEveryStripOfALargeBlock) {
  if (field.single) GTEST_SKIP() << "the answer is in single precision";
  options.precision = Precision::mixed;
  options.max_refinement_steps = 1;
  // On the CPU, the columns are a strip of 17 and one of 2.
  const Matrix block = with_condition(4, 1e5, field);
  Matrix a{60'000};
  for (int first = 0; first < a.n; first += block.n) {
    for (const Entry& entry : block.lower) {
      a.lower.push_back({first + entry.row, first + entry.column, entry.value});
    }
  }
  const Held f = factor_entries(a.n, entries_of(a), options, field);
  const Dense b = random_dense(a.n, 19, field);
  EXPECT_LE(errors_of(a, b, f->solve(b)).backward, stable(field));
  EXPECT_EQ(f->last.precision, "mixed");
  EXPECT_EQ(f->last.refinement_steps, 2);
}

KIND_TEST(PivotedBitsDoNotDependOnThreads) {
  const Graph graph = grid(16, 16, 12);
  const std::vector<Entry> entries = entries_of(laplacian(graph, -3, field));
  const Dense b = random_dense(graph.n, 20, field);
  for (const Kind kind : {self_adjoint(field), Kind::general}) {
    options.threads = 1;
    const Held one = factor_entries(graph.n, entries, with(options, kind), field);
    options.threads = 4;
    const Held many = factor_entries(graph.n, entries, with(options, kind), field);
    EXPECT_TRUE(one->solve(b).values == many->solve(b).values);
    EXPECT_EQ(one->last.componentwise_error, many->last.componentwise_error);
    EXPECT_EQ(one->report().logdet, many->report().logdet);
  }
}

TEST(Pivoting, BadOptionsAreRefused) {
  const auto refused = [](const Options& options, const char* words) {
    EXPECT_FAILURE(factor_dense(identity(2), options, {}), InputError, words);
  };
  refused({.pivot_threshold = 1.5}, "pivot_threshold");
  refused({.pivot_threshold = NAN}, "pivot_threshold");
  refused({.max_refinement_steps = -1}, "max_refinement_steps");
  refused({.static_pivot = -1}, "static_pivot");
  refused({.pivot_signs = {1, 1}}, "static_pivot");
  refused({.static_pivot = 1, .pivot_signs = {1}}, "needs 2");
  refused({.static_pivot = 1, .pivot_signs = {1, 2}}, "row 1");
  refused({.zero_pivot_tolerance = -1}, "zero_pivot_tolerance");
  refused({.kind = Kind::general, .triangle = Triangle::lower}, "triangle");
  refused({.kind = Kind::spd, .allow_singular = true}, "allow_singular");
  refused({.precision = Precision::mixed, .refine = Switch::off}, "refinement");
  refused({.check = Check::deferred, .precision = Precision::mixed}, "check");
  EXPECT_FAILURE(factor_dense(from_rows({{0, 1}, {1, 0}}), {.memory_limit = 100}, {}), MemoryError,
                 "memory_limit");
}

}  // namespace
}  // namespace sunder::test
